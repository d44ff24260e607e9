"""The extraction job: find candidates in a conversation, then offer each to admission as its agent."""

from dataclasses import replace
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, policy
from governance.actors import AgentActor, SystemActor
from governance.auth.authentication import agent_actor
from governance.events import NewEvent, record_whatever_follows
from governance.models import Job
from governance.outbound import Unreachable, model_endpoints
from governance.people import owners
from governance.people.choices import choices_of
from governance.permissions import Permission
from governance.policy import Treatment
from governance.policy.purposes import all_purposes
from governance.vocabulary import Source
from memories.admission.drafts import Address, Draft
from memories.admission.inspection import IDENTIFIERS
from memories.content import MAX_TEXT, Content
from memories.extraction import asking, templates
from memories.extraction.echoes import Echoes
from memories.extraction.statements import retracts, statements
from memories.language import keywords
from memories.lifecycle import retractions
from memories.models import Extraction
from memories.vocabulary import Outcome
from memories.writing import writes

MAX_CANDIDATES = 200
MODEL_RETRIES = 2
_BATCH = 10


class Said(NamedTuple):
    text: str
    said_at: datetime


@jobs.job_kind("memories.extract", _("Learn from a conversation"))
def extract(system: SystemActor, job: Job) -> jobs.Progress:
    extraction = (
        Extraction.objects.select_related("key__agent", "subject").filter(id__in=[job.target_id]).first()
    )
    if extraction is None:
        return jobs.Progress("gone")
    agent = _agent(extraction, job)
    if agent is None:
        extraction.turns, extraction.candidates = None, []
        progress = jobs.Progress("no longer allowed")
    elif extraction.candidates is None:
        found = _find(agent, extraction, give_up=job.retries >= MODEL_RETRIES)
        latest = {each.text: each.said_at.isoformat() for each in sorted(found, key=attrgetter("said_at"))}
        extraction.turns, extraction.candidates = None, list(latest.items())[:MAX_CANDIDATES]
        progress = jobs.Progress("reading", 0, len(extraction.candidates))
    else:
        batch, extraction.candidates = extraction.candidates[:_BATCH], extraction.candidates[_BATCH:]
        extraction.results += _offer_all(agent, extraction, [_unpacked(extraction, each) for each in batch])
        progress = jobs.Progress("admitting", len(batch), len(extraction.candidates))
    if not progress.remaining:
        extraction.finished_at, extraction.template = timezone.now(), None
    extraction.save(force_update=True)  # the person may have cleared its chat meanwhile
    return progress


def _agent(extraction: Extraction, job: Job) -> AgentActor | None:
    """Return the agent as it stands now, if it and the person still allow this."""
    key, choices = extraction.key, choices_of(extraction.subject_id)
    if choices.stops_learning or choices.has_ended(extraction.purpose):
        return None
    if key.agent is None or not key.agent.enabled or not key.is_live:
        return None
    actor = replace(
        agent_actor(key.agent, key), correlation_id=job.correlation_id, started_at=extraction.created_at
    )
    return actor if actor.can(Permission.MEMORIES_WRITE) and extraction.purpose in actor.purposes else None


def _unpacked(extraction: Extraction, stored: str | list[str]) -> Said:
    """Return the queued turns. One that has no time of its own is dated when it was handed in."""
    if isinstance(stored, str):
        return Said(stored, extraction.created_at)
    return Said(stored[0], datetime.fromisoformat(stored[1]))


def _find(agent: AgentActor, extraction: Extraction, *, give_up: bool) -> list[Said]:
    turns, endpoint = extraction.turns or [], model_endpoints.configured()
    handed_in = extraction.created_at.isoformat()
    said = [
        Said(turn["content"], datetime.fromisoformat(turn.get("said_at", handed_in)))
        for turn in turns
        if turn["role"] == "user"
    ]
    # Sending a conversation out is processing too, so it waits for the consent that the purpose needs.
    consented = not choices_of(extraction.subject_id).lacks_consent(all_purposes()[extraction.purpose])
    if endpoint and said and consented:
        sent = NewEvent(Action.EXTRACTION_SENT, extraction, extraction.subject_id, model=endpoint.model)
        record_whatever_follows(agent, sent)
        try:
            extraction.method = Extraction.Method.MODEL
            listed = asking.ask(
                endpoint, [{"role": each["role"], "content": each["content"]} for each in turns]
            )
            return _dated(listed[:MAX_CANDIDATES], said)
        except Unreachable:
            if not give_up:
                raise
    extraction.method = Extraction.Method.RULES
    following = [*(each.text for each in said[1:]), ""]
    meant = (turn for turn, after in zip(said, following, strict=False) if not retracts(after))
    return [Said(statement, turn.said_at) for turn in meant for statement in statements(turn.text)]


def _dated(texts: list[str], said: list[Said]) -> list[Said]:
    """Date a model's findings by the turns that have most of their words. In doubt, the earlier counts."""
    turns = [
        (set(keywords.terms(each.text)), each.said_at) for each in sorted(said, key=attrgetter("said_at"))
    ]

    def when(terms: set[str]) -> datetime:
        complete = [said_at for theirs, said_at in turns if terms and terms <= theirs]
        return complete[-1] if complete else max(turns, key=lambda turn: len(terms & turn[0]))[1]

    return [Said(text, when(set(keywords.terms(text)))) for text in texts]


def _offer_all(agent: AgentActor, extraction: Extraction, batch: list[Said]) -> list[dict[str, Any]]:
    owners.lock(extraction.subject_id)
    echoes, choices = Echoes(extraction.subject_id, extraction.created_at), choices_of(extraction.subject_id)
    earliest = min((each.said_at for each in batch), default=extraction.created_at)
    taken_back, results = retractions.since(extraction.subject_id, earliest), []
    for each in batch:
        if not choices.may_learn_from(each.said_at, extraction.purpose):
            results.append(_not_kept(Outcome.REJECTED, "consent_required"))
        elif retraction := retractions.overtaking(taken_back, *each):
            results.append(
                _not_kept(Outcome.OUTDATED, "outdated")
                if retraction.successor
                else _not_kept(Outcome.REJECTED, "forgotten")
            )
        else:
            results.append(_offer(agent, extraction, each, echoes))
    return results


def _not_kept(outcome: str, *reasons: str) -> dict[str, Any]:
    return {"outcome": outcome, "reasons": list(reasons), "memory_id": None}


def _offer(agent: AgentActor, extraction: Extraction, said: Said, echoes: Echoes) -> dict[str, Any]:
    text, rules = said.text, policy.active().rules
    refused = [name for name in IDENTIFIERS if getattr(rules, name) == Treatment.REFUSE]
    marks = {"secret": "secret", **dict.fromkeys(refused, "personal_identifier")}
    if codes := sorted({code for mark, code in marks.items() if f"[{mark}]" in text}):
        return _not_kept(Outcome.REJECTED, *codes)
    if len(text) > MAX_TEXT or echoes.includes(text):
        return _not_kept("skipped", "too_long" if len(text) > MAX_TEXT else "just_recalled")
    # Only the rules keep the person's own words. A model's rewording is its inference.
    verbatim = extraction.method == Extraction.Method.RULES and Source.USER_STATEMENT in agent.sources
    draft = Draft(
        Content(text),
        Source.USER_STATEMENT if verbatim else Source.MODEL_INFERENCE,
        observed_at=said.said_at,
    ).changed(**templates.changes(extraction.template))
    if draft.expires_at and draft.expires_at <= timezone.now():
        return _not_kept("skipped", "expired")
    admission = writes.remember(
        agent, Address(subject=extraction.subject.external_id, purpose=extraction.purpose), draft, shows=False
    )
    return {
        "outcome": admission.outcome,
        "reasons": [reason.code for reason in admission.reasons],
        "memory_id": str(admission.memory_id) if admission.memory_id else None,
    }
