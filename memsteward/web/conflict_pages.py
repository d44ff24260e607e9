"""The side-by-side form, which the portal and the console share."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.actors import Actor
from memories.conflicts import resolving
from memories.models import Conflict
from memsteward.web.forms import Form, MemoryText


class ResolutionForm(Form):
    resolution = forms.ChoiceField(choices=Conflict.Resolution)
    seen = forms.CharField(widget=forms.HiddenInput)
    text = MemoryText(label=gettext_lazy("One wording for both"), required=False)
    since = forms.DateField(
        label=gettext_lazy("The newer one is true from"),
        required=False,
        widget=forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d"),
    )

    def __init__(self, request: HttpRequest, conflict: Conflict) -> None:
        newer = conflict.newer.shown
        initial = {
            "seen": conflict.seen,
            "text": newer.content.text,
            "since": timezone.localdate(newer.observed_at),
        }
        super().__init__(request, initial=initial)
        self.fields["text"].widget.attrs.pop("autofocus")
        self._request, self._conflict = request, conflict

    def carry_out(self, actor: Actor) -> bool:
        if not self.is_valid():
            return False
        data: dict[str, Any] = self.cleaned_data
        since = data["since"] and datetime.combine(data["since"], time.min, timezone.get_current_timezone())
        with self.showing_refusals():
            resolution = Conflict.Resolution(data["resolution"])
            decided = resolving.resolve(
                actor, self._conflict.id, resolution, seen=data["seen"], text=data["text"], since=since
            )
            messages.success(self._request, _what_happened(decided))
        self.send_next("seen", self._conflict.seen)
        return not self.errors


def _what_happened(conflict: Conflict) -> str:
    if conflict.merge_waits:
        return _("Both stay in use until the merged wording has been approved.")
    if not conflict.resolution:
        return _("Thank you. Our staff will decide.")
    return _("Done. You can undo it here.")
