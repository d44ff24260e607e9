"""Handing in a conversation to learn from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from uuid import UUID

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import jobs, policy
from governance.actions import action
from governance.actors import AgentActor
from governance.errors import Invalid
from governance.events import record
from governance.models.base import found
from governance.people.choices import choices_of
from governance.people.subjects import ensure_subject, lock_person
from governance.permissions import Permission
from governance.policy import Treatment
from governance.policy.purposes import purpose_for
from memories import screening
from memories.admission.drafts import Draft
from memories.extraction import templates
from memories.extraction.finding import CONTEXT, OTHER
from memories.extraction.running import extract
from memories.models import Extraction

MAX_TURNS = 500
MAX_CHARACTERS = 200_000
MAX_INSTRUCTIONS = 8000
RETENTION = timedelta(days=1)

# What a system prompt or a tool says is not the person's, so it is dropped unread.
_SPEAKERS = {"user", "assistant"}
_NOT_KEPT = {Treatment.REDACT, Treatment.REFUSE}
_SECRET = (
    r"\b(?:pass(?:word|code|phrase)(?! reset)|(?<!'ll )(?<!will )pin"
    r"|(?:security|verification) code|api key)\b"
)
_ASKS_FOR_A_SECRET = re.compile(
    rf"{_SECRET}[^.!?]{{0,200}}(?:[?:]|\bplease\b)"
    rf"|\b(?:enter|provide|confirm|give|tell|type|send|share|need|what)\b[^.!?]{{0,200}}{_SECRET}",
    re.IGNORECASE,
)
_SHORT_ANSWER = 6  # words


@dataclass(frozen=True, repr=False)
class Turn:
    role: str
    content: str
    said_at: datetime | None = None  # None for just now
    name: str | None = None  # of its speaker, in a chat of several
    context_only: bool = False  # it yields nothing, but "don't save any of this" in it still counts


@action(Permission.MEMORIES_WRITE)
def request_extraction(
    actor: AgentActor,
    subject: str | None,
    turns: Sequence[Turn],
    purpose: str | None = None,
    *,
    template: Draft | None = None,
    instructions: str = "",
) -> Extraction:
    """`instructions` are for the model, beside the purpose's own."""
    check(turns)
    slug = purpose_for(actor, purpose).slug
    subject_id = actor.subject_id if subject is None else ensure_subject(actor, subject).id
    if subject_id is None:
        raise Invalid("subject", _("Name the person whose conversation this is."))
    lock_person(subject_id)
    choices = choices_of(subject_id)
    wanted = not (choices.stops_learning or choices.has_ended(slug))
    spoken = spoken_in(turns, subject) if wanted else []
    usual = (template and template.observed_at) or actor.started_at
    times = [min(turn.said_at or usual, actor.started_at) for turn in spoken]
    kept = [
        turn | {"said_at": said_at.isoformat()}
        for turn, said_at in zip(cleaned(spoken), times, strict=True)
        if choices.may_learn_from(said_at, slug)
    ]
    extraction = Extraction.objects.create(
        subject_id=subject_id,
        key_id=found(actor.key_id),
        purpose=slug,
        turns=kept,
        instructions=screening.redact(instructions, screening.find_secrets(instructions)) if wanted else None,
        template=templates.packed(template) if template and wanted else None,
    )
    record(
        actor, Action.EXTRACTION_REQUESTED, extraction, subject_id=subject_id, purpose=slug, turns=len(kept)
    )
    jobs.enqueue(actor, extract, extraction.id)
    return extraction


def check(turns: Sequence[Turn], characters: int = MAX_CHARACTERS) -> None:
    if not 1 <= len(turns) <= MAX_TURNS or sum(len(turn.content) for turn in turns) > characters:
        message = _("Send 1 to %(turns)d turns, with up to %(characters)d characters in all.")
        raise Invalid("turns", message % {"turns": MAX_TURNS, "characters": characters})


def spoken_in(turns: Sequence[Turn], subject: str | None) -> list[Turn]:
    """Where several users are named, only those turns are the person's that bear their id."""
    spoken = [turn for turn in turns if turn.role in _SPEAKERS]
    if len({turn.name.casefold() for turn in spoken if turn.role == "user" and turn.name}) < 2:
        return spoken
    return [
        replace(turn, role=OTHER)
        if turn.role == "user" and (turn.name or "").casefold() != (subject or "\0").casefold()
        else turn
        for turn in spoken
    ]


def cleaned(turns: Sequence[Turn]) -> list[dict[str, str]]:
    """Take out secrets, and the identifiers that policy would not keep, before anything is stored or sent."""
    rules, kept, before = policy.active().rules, [], ""
    for turn in turns:
        unwanted = (
            each
            for each in screening.find_identifiers(turn.content)
            if getattr(rules, each.type) in _NOT_KEPT
        )
        content = screening.redact(turn.content, [*screening.find_said_secrets(turn.content), *unwanted])
        answers_for_a_secret = _ASKS_FOR_A_SECRET.search(before) and len(content.split()) <= _SHORT_ANSWER
        use = {"use": CONTEXT} if turn.context_only else {}
        kept.append({"role": turn.role, "content": "[secret]" if answers_for_a_secret else content, **use})
        before = turn.content if turn.role == "assistant" else ""
    return kept


def access_extraction(actor: AgentActor, extraction_id: UUID) -> Extraction:
    own = Extraction.objects.filter(id=extraction_id, key__agent_id=actor.id)
    return found((own.filter(subject_id=actor.subject_id) if actor.subject_id else own).first())
