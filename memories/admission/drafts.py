"""What a caller asks to have remembered, and where."""

from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Any, Self
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.vocabulary import Scope, Source
from memories.content import Content
from memories.vocabulary import Kind

MAX_PARENTS = 32
_CLOCK_SKEW = timedelta(minutes=5)
_CONTENT_FIELDS = {part.name for part in fields(Content)}


@dataclass(frozen=True, kw_only=True, repr=False)
class Address:
    subject: str | None = None  # for a shared scope: whom the agent works for
    scope: Scope = Scope.USER
    team: str | None = None
    application: str | None = None
    purpose: str | None = None


@dataclass(frozen=True)
class Draft:
    content: Content
    source: Source = Source.MODEL_INFERENCE
    kind: Kind | None = None
    confidence: float | None = None
    standing: bool | None = None
    observed_at: datetime | None = None
    expires_at: datetime | None = None
    derived_from: tuple[UUID, ...] = ()

    def changed(self, **changes: Any) -> Self:
        """Return a copy with other values for fields of the draft or of its content."""
        inner = {name: changes.pop(name) for name in _CONTENT_FIELDS & changes.keys()}
        return replace(self, content=replace(self.content, **inner), **changes)

    def check(self) -> None:
        self.content.check()
        now = timezone.now()
        if self.confidence is not None and not 0 <= self.confidence <= 1:
            raise Invalid("confidence", _("Use a number from 0 to 1."))
        # A date in the future would outrank every later write to the key.
        if self.observed_at and self.observed_at > now + _CLOCK_SKEW:
            raise Invalid("observed_at", _("This lies in the future. Give the time at which it was true."))
        if self.expires_at and self.expires_at <= now:
            raise Invalid("expires_at", _("This lies in the past."))
        if len(self.derived_from) > MAX_PARENTS:
            raise Invalid("derived_from", _("Name up to %d memories.") % MAX_PARENTS)
