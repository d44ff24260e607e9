"""Rows that are turns of a conversation. They become an agent's sessions, and no memories."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import groupby
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from governance import journal
from governance.actions import action
from governance.actors import Actor
from governance.errors import Invalid, Refusal
from governance.journal import people
from governance.models import Agent, Subject
from governance.models.base import found
from governance.people import subjects
from governance.people.choices import choices_on
from governance.people.context import Context
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from memories.vocabulary import Outcome
from memories.writing.batches import rejection, rejection_for
from memories.writing.outcomes import Admission
from workflows.exchange.imports import ledger
from workflows.exchange.imports.files.rows import Row
from workflows.models.imports import ImportedRow
from workflows.models.sessions import Turn
from workflows.state.sessions import clearing
from workflows.state.sessions.opening import Opening, open_session
from workflows.state.sessions.turns import NewTurn, append_turns

_IMPORTED = "session.imported"


def are_turns(rows: Sequence[Row]) -> bool:
    return any(row.thread for row in rows)


def agent_for(slug: str | None) -> Agent:
    agents = list(Agent.objects.order_by("slug"))
    named = [agent for agent in agents if slug in {None, agent.slug}]
    if len(named) != 1:
        message = _("Threads become sessions of one agent. Name it: %s.")
        raise Invalid("agent", message % ", ".join(agent.slug for agent in agents), code="no_agent")
    return named[0]


@action(Permission.STATE_WRITE)
def foresee(actor: Actor, rows: Sequence[Row]) -> list[Admission]:
    known = ledger.came_before(actor, rows, actor.started_at)
    context, erased_at = subjects.context_for(actor, {row.subject for row in rows}), cache(subjects.erased_at)
    return [
        _objection(actor, context, erased_at, row)
        or Admission(Outcome.DUPLICATE if is_known else Outcome.STORED)
        for row, is_known in zip(rows, known, strict=True)
    ]


@action(Permission.STATE_WRITE)
def admit(actor: Actor, rows: Sequence[Row], agent_slug: str | None) -> list[Admission]:
    agent = agent_for(agent_slug)
    threads = groupby(rows, lambda row: (row.subject, row.thread))
    return [admission for _key, turns in threads for admission in _admit_thread(actor, agent, list(turns))]


def _admit_thread(actor: Actor, agent: Agent, rows: list[Row]) -> Iterator[Admission]:
    foreseen = foresee(actor, rows)
    new = [row for row, each in zip(rows, foreseen, strict=True) if each.outcome == Outcome.STORED]
    refused = None
    try:
        with transaction.atomic():
            _append(actor, agent, new)
    except Refusal as refusal:
        refused = rejection_for(refusal)
    return (refused if refused and each.outcome == Outcome.STORED else each for each in foreseen)


def _append(actor: Actor, agent: Agent, rows: list[Row]) -> None:
    if not rows:
        return
    first = rows[0]
    purpose = first.purpose or next(iter(agent.purposes), None)
    opening = Opening(subject=first.subject, name=first.thread, purpose=purpose, agent_id=agent.id)
    session, _is_new = open_session(actor, opening)
    # The person is locked now, so this also sees an import of the same thread that was just ahead.
    known = ledger.came_before(actor, rows, actor.started_at)
    if new := [row for row, is_known in zip(rows, known, strict=True) if not is_known]:
        turns = [NewTurn(found(row.role), row.text, said_at=row.observed_at) for row in new]
        appended = append_turns(actor, session.id, turns)
        noted = ledger.note(actor, ((session.subject_id, row) for row in new))
        digests = {str(turn.id): digest.hex() for turn, digest in zip(appended, noted, strict=True)}
        people.keep(session.subject_id)
        journal.write(_IMPORTED, [session.id], subject_id=str(session.subject_id), digests=digests)


@journal.replays(_IMPORTED)
def _note_what_was_deleted(entry: JournalEntry) -> None:
    """A restore has lost these turns, so they can be imported again, unless they were deleted meanwhile."""
    digests, subject_id = entry.facts["digests"], entry.facts["subject_id"]
    deleted = clearing.ever_deleted(entry.target_id, [UUID(each) for each in digests])
    if Subject.objects.filter(id=subject_id).exists():
        rows = [
            ImportedRow(owner_id=subject_id, digest=bytes.fromhex(digests[str(each)])) for each in deleted
        ]
        ImportedRow.objects.bulk_create(rows, ignore_conflicts=True)


def _objection(
    actor: Actor, context: Context, when_erased: Callable[[Actor, str], datetime | None], row: Row
) -> Admission | None:
    if row.fault:
        return rejection(*row.fault)
    if row.role not in Turn.Role.values:
        return rejection("invalid", "role: " + _("Use one of: %s.") % ", ".join(Turn.Role.values))
    try:
        erased_at = when_erased(actor, row.subject)
    except Refusal as refusal:
        return rejection_for(refusal)
    if erased_at and (row.observed_at is None or row.observed_at < erased_at):
        return rejection(
            "forgotten", _("This person was erased, and nothing shows that this was said since.")
        )
    if choices_on(subjects.named_in(actor, context, row.subject)).restricted:
        return rejection("restricted", _("The person’s data is restricted at their request."))
    return None
