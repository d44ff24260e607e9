"""Tells what an agent has just been given from what is new, so that a memory does not feed on itself."""

import re
from datetime import datetime, timedelta
from uuid import UUID

from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from memories.language import keywords
from memories.models import Trace, Version

WINDOW = timedelta(hours=24)

_NEGATION = re.compile(r"\b(?:no|not|never|nor|cannot)\b|n['’]t\b", re.IGNORECASE)
_SPEAKER = {"user", "person"}


class Echoes:
    def __init__(self, subject_id: UUID, moment: datetime) -> None:
        traces = Trace.objects.filter(subject_id=subject_id, created_at__gt=moment - WINDOW).only("supplied")
        supplied = {(use.memory_id, use.version) for trace in traces for use in trace.uses}
        self._heard = []
        for tenant_id in (current_tenant_id(), INSTALLATION_ID):
            with in_tenant(tenant_id):
                versions = Version.objects.filter(
                    memory_id__in={memory_id for memory_id, _number in supplied}
                )
                self._heard += [
                    _shape(each.content.text)
                    for each in versions.defer("embedding")
                    if (each.memory_id, each.number) in supplied
                ]

    def includes(self, text: str) -> bool:
        """Return whether the text says nothing beyond one recalled memory. A denial of it is new."""
        terms, negated = _shape(text)
        return bool(terms) and any(terms <= heard and negated == denied for heard, denied in self._heard)


def _shape(text: str) -> tuple[set[str], bool]:
    return set(keywords.terms(text)) - _SPEAKER, bool(_NEGATION.search(text))
