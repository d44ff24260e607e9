"""Memories in the person's own terms."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.agents.registry import agents_by_id
from governance.models import Agent
from governance.vocabulary import Source
from memories.access import conflicts, history, uses
from memories.models import Conflict, Memory, Version
from memories.versions import authority

ORIGINS: dict[str, StrOrPromise] = {
    Source.PORTAL: _("You wrote this"),
    Source.REQUEST: _("Corrected at your request"),
    Source.USER_STATEMENT: _("You told us"),
    Source.USER_SETTING: _("Your setting"),
    Source.TRUSTED_SYSTEM: _("From our records"),
    Source.MODEL_INFERENCE: _("Our guess"),
    Source.TOOL_OUTPUT: _("From a tool"),
    Source.DOCUMENT: _("From a document"),
    Source.IMPORT: _("Imported"),
    Source.STAFF: _("Written by our staff"),
}


@dataclass(frozen=True)
class Origin:
    words: StrOrPromise
    is_own: bool
    agent: Agent | None


@dataclass(frozen=True)
class Card:
    memory: Memory
    origin: Origin
    replaced: str | None
    uses: int
    update: Conflict | None  # that set it aside, or by which it set another aside


def origin_of(version: Version, known: dict[Any, Agent]) -> Origin:
    return Origin(ORIGINS[version.source], version.source in authority.PERSON, known.get(version.author_id))


def cards(memories: list[Memory]) -> list[Card]:
    known, replaced = agents_by_id(), history.previous_wordings(memories)
    used = uses.counts([memory.id for memory in memories])
    updates = conflicts.updates_among(memories)
    return [
        Card(each, origin_of(each.shown, known), replaced.get(each.id), used[each.id], updates.get(each.id))
        for each in memories
    ]
