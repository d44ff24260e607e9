"""An evidence pack: the events of one matter with their proofs, and a page that a lawyer can read.

Like the events, it holds no content, and names a person only by our id.
"""

import io
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet, TextChoices
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import Appearance, Event
from audit.verifier.files import EVENTS_IN_PACK
from audit.verifier.lines import Entry, Line, Signed
from audit.vocabulary import Action, ActorType, Decision
from governance.actions import action
from governance.actors import Actor
from governance.events import record
from governance.grants import trail
from governance.models import Agent, Staff
from governance.models.base import found
from governance.permissions import Permission
from governance.tenants import tenant_of
from governance.vault.keys import signer
from memories.models import Trace
from memories.versions import provenance
from workflows.compliance.incidents import exposure, opening
from workflows.evidence import exports

ROWS_ON_PAGE = 5000


class Matter(TextChoices):
    PERSON = "person", _("one person")
    ANSWER = "answer", _("one answer")
    INCIDENT = "incident", _("one incident")


@action(Permission.AUDIT_READ)
def make_pack(actor: Actor, matter: Matter, matter_id: UUID) -> Iterator[bytes]:
    """Return a zip file. `matter_id` names a trace, an incident or a person, who may have been erased."""
    select = {Matter.PERSON: _person, Matter.ANSWER: _answer, Matter.INCIDENT: _incident}[matter]
    events, subject_id = select(actor, matter_id)
    record(actor, Action.PACK_MADE, subject_id=subject_id, matter=matter.value, matter_id=matter_id)
    return _zipped(_files(actor, matter, matter_id, events))


Selection = tuple[QuerySet[Event], UUID | None]


def _person(actor: Actor, subject_id: UUID) -> Selection:
    events, ids = trail.visible_events(actor), trail.all_ids_of(subject_id)
    found(events.filter(subject_id__in=ids).exists() or None)
    return events.filter(Q(subject_id__in=ids) | Q(actor_id__in=ids)), ids[0]


def _answer(actor: Actor, trace_id: UUID) -> Selection:
    """Each recall behind the answer, what else its turn did, and the life of every memory supplied."""
    events = trail.visible_events(actor)
    recalls = events.filter(action=Action.MEMORY_USED)
    first = found(next(iter(recalls.filter(resource_id=trace_id)), None))
    digests = Trace.objects.filter(id=trace_id).exclude(answer_digest=None).values("answer_digest")
    person_ids = trail.all_ids_of(first.subject_id) if first.subject_id else []
    same_answer = Trace.objects.filter(answer_digest__in=digests, subject_id__in=person_ids)
    trace_ids = {trace_id, *same_answer.values_list("id", flat=True)}
    used = list(recalls.filter(resource_id__in=trace_ids))
    memory_ids = {memory["id"] for event in used for memory in event.details["memories"]}
    # A host may use one correlation id for several people.
    turns = Q(correlation_id__in={event.correlation_id for event in used}) & (
        Q(subject_id__in=person_ids) if person_ids else Q(subject_id=None)
    )
    # Whom else a shared memory was given to is no part of this answer.
    lives = _lives(memory_ids).exclude(action=Action.TRACE_ANSWERED)
    chosen = turns | Q(resource_id__in=trace_ids) | Q(id__in=list(lives.values_list("event_id", flat=True)))
    return events.filter(chosen), first.subject_id


def _incident(actor: Actor, incident_id: UUID) -> Selection:
    """What was done about it, the life of every memory in it, and each use of a suspect version."""
    incident = opening.access_incident(actor, incident_id)
    items = list(incident.items.all())
    lives = _lives([item.memory_id for item in items])
    exposed = exposure.uses_of(items)
    recalls = exposed.filter(action=Action.MEMORY_USED).values("event__resource_id")
    events = trail.visible_events(actor)
    chosen = (
        events.filter(resource_id=incident.id)
        .values("id")
        .union(
            events.filter(resource_id__in=recalls).values("id"),
            lives.values("event_id"),
            exposed.values("event_id"),
        )
    )
    return events.filter(id__in=chosen), None


def _lives(memory_ids: Collection[UUID]) -> QuerySet[Appearance]:
    """Leave out their uses, except for a write whose reply was one."""
    return Appearance.objects.filter(Q(given=[]) | Q(action__in=provenance.WRITES), memory_id__in=memory_ids)


@dataclass
class _Page:
    """Gathers what the page shows while the events go by."""

    names: dict[str | None, str]
    rows: list[dict[str, Any]]
    count: int = 0
    checkpoint: str = ""

    def watch(self, lines: Iterable[Line]) -> Iterator[Line]:
        for line in lines:
            if isinstance(line, Signed):
                self.checkpoint = line.checkpoint
            elif isinstance(line, Entry) and line.event:
                self.count += 1
                if self.count <= ROWS_ON_PAGE:
                    self.rows.append(self._row(line.index, line.event))
            yield line

    def _row(self, index: int, event: dict[str, Any]) -> dict[str, Any]:
        return event | {
            "index": index,
            "what": _LABELS.get(event["action"], event["action"]),
            "who": self.names.get(event["actor_id"]) or _LABELS.get(event["actor_type"]),
            "given": _given(event),
            "decision": _LABELS.get(event["policy_decision"]),
        }


def _given(event: dict[str, Any]) -> list[dict[str, Any]]:
    named = event["details"].get("memories")
    return [each for each in named if isinstance(each, dict)] if isinstance(named, list) else []


_LABELS = dict([*Action.choices, *ActorType.choices, *Decision.choices])


def _files(
    actor: Actor, matter: Matter, matter_id: UUID, events: QuerySet[Event]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    named = [*Agent.objects.all(), *Staff.objects.select_related("user")]
    page, key = _Page({str(each.id): str(each) for each in named}, []), signer(actor.tenant_id).verifier
    lines = exports.verifiable(actor.tenant_id, events, {"pack": matter.value, "id": str(matter_id)})
    yield EVENTS_IN_PACK, exports.json_lines(line.as_json() for line in page.watch(lines))
    yield "key.txt", [f"{key}\n".encode()]
    yield "checkpoint.txt", [page.checkpoint.encode()]
    context = {
        "page": page,
        "matter": matter,
        "matter_id": matter_id,
        "key": key,
        "tenant": tenant_of(actor),
        "made_by": page.names.get(str(actor.id)),
        "made_at": timezone.now(),
    }
    yield "index.html", [render_to_string("evidence/pack.html", context).encode()]


class _Outlet(io.RawIOBase):
    """Takes what `zipfile` writes. Since it cannot seek, sizes are written after the data."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        written, self._written = self._written, bytearray()
        return bytes(written)


def _zipped(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        for name, chunks in files:
            entry = zipfile.ZipInfo(name, timezone.now().timetuple()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=name == EVENTS_IN_PACK) as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield outlet.drain()
    yield outlet.drain()
