"""The extraction job: find candidates in a conversation, then offer each to admission as its agent."""

from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, policy
from governance.actors import Actor, AgentActor, SystemActor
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
from memories.conflicts import flagging
from memories.content import MAX_TEXT, Content
from memories.extraction import known, templates
from memories.extraction.echoes import Echoes
from memories.extraction.finding import Candidate, Conversation
from memories.lifecycle import retractions
from memories.models import Extraction
from memories.versions.snapshots import texts_given
from memories.vocabulary import Kind, Outcome
from memories.writing import writes

MODEL_RETRIES = 2
_BATCH = 10
_TIMES = "said_at", "ends_at"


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
        extraction.turns, extraction.candidates = None, [_packed(each) for each in found]
        progress = jobs.Progress("reading", 0, len(extraction.candidates))
    else:
        batch, extraction.candidates = extraction.candidates[:_BATCH], extraction.candidates[_BATCH:]
        extraction.results += _offer_all(agent, extraction, [_unpacked(extraction, each) for each in batch])
        progress = jobs.Progress("admitting", len(batch), len(extraction.candidates))
    if not progress.remaining:
        extraction.finished_at, extraction.template, extraction.instructions = timezone.now(), None, None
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


def _packed(candidate: Candidate) -> dict[str, Any]:
    times = {name: moment.isoformat() for name in _TIMES if (moment := getattr(candidate, name))}
    return asdict(candidate) | times


def _unpacked(extraction: Extraction, stored: str | list[str] | dict[str, Any]) -> Candidate:
    """A job that an earlier release queued holds bare texts, or texts with their times."""
    if not isinstance(stored, dict):
        text, said_at = (stored, extraction.created_at.isoformat()) if isinstance(stored, str) else stored
        stored = {"text": text, "said_at": said_at, "is_own": extraction.method == Extraction.Method.RULES}
    times: dict[str, Any] = {
        name: datetime.fromisoformat(stored[name]) for name in _TIMES if stored.get(name)
    }
    return Candidate(**stored | times)


def _find(agent: AgentActor, extraction: Extraction, *, give_up: bool) -> list[Candidate]:
    purpose, endpoint = all_purposes()[extraction.purpose], model_endpoints.configured()
    conversation = Conversation(extraction.turns or [], extraction.created_at, purpose)
    # Sending a conversation out is processing too, so it waits for the consent that the purpose needs.
    if endpoint and conversation.sentences and not choices_of(extraction.subject_id).lacks_consent(purpose):
        said = [each.said for each in conversation.sentences if each.reading]
        shown = known.related(agent, extraction.subject_id, purpose, said) if said else []
        sent = NewEvent(
            Action.EXTRACTION_SENT,
            extraction,
            extraction.subject_id,
            model=endpoint.model_code,
            details={"memories": texts_given(shown)},
        )
        record_whatever_follows(agent, sent)
        try:
            extraction.method = Extraction.Method.MODEL
            return conversation.by_model(endpoint, shown, extraction.instructions or "")
        except Unreachable:
            if not give_up:
                raise
    extraction.method = Extraction.Method.RULES
    return conversation.by_classifiers()


def _offer_all(agent: AgentActor, extraction: Extraction, batch: list[Candidate]) -> list[dict[str, Any]]:
    owners.lock(extraction.subject_id)
    echoes, choices = Echoes(extraction.subject_id, extraction.created_at), choices_of(extraction.subject_id)
    earliest = min((each.said_at for each in batch), default=extraction.created_at)
    taken_back, results = retractions.since(extraction.subject_id, earliest), []
    for each in batch:
        if not choices.may_learn_from(each.said_at, extraction.purpose):
            results.append(_not_kept(Outcome.REJECTED, "consent_required"))
        elif retraction := retractions.overtaking(taken_back, each.text, each.said_at):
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


def marks_in(text: str) -> list[str]:
    """Return the reasons to refuse a text from which something was cut before it was queued."""
    rules = policy.active().rules
    refused = [name for name in IDENTIFIERS if getattr(rules, name) == Treatment.REFUSE]
    marks = {"secret": "secret", **dict.fromkeys(refused, "personal_identifier")}
    return sorted({code for mark, code in marks.items() if f"[{mark}]" in text})


def draft_of(actor: Actor, candidate: Candidate) -> Draft:
    may_claim = not isinstance(actor, AgentActor) or Source.USER_STATEMENT in actor.sources
    return Draft(
        Content(candidate.text),
        Source.USER_STATEMENT if candidate.is_own and may_claim else Source.MODEL_INFERENCE,
        kind=candidate.kind and Kind(candidate.kind),
        observed_at=candidate.said_at,
        expires_at=candidate.ends_at,
    )


def _offer(agent: AgentActor, extraction: Extraction, candidate: Candidate, echoes: Echoes) -> dict[str, Any]:
    text = candidate.text
    if codes := marks_in(text):
        return _not_kept(Outcome.REJECTED, *codes)
    if len(text) > MAX_TEXT or echoes.includes(text):
        return _not_kept("skipped", "too_long" if len(text) > MAX_TEXT else "just_recalled")
    draft = draft_of(agent, candidate).changed(**templates.changes(extraction.template))
    if draft.expires_at and draft.expires_at <= timezone.now():
        return _not_kept("skipped", "expired")
    admission = writes.remember(
        agent, Address(subject=extraction.subject.external_id, purpose=extraction.purpose), draft, shows=False
    )
    if candidate.replaces and admission.memory_id and admission.outcome == Outcome.STORED:
        flagging.flag_proposed(agent, admission.memory_id, *candidate.replaces)
    return {
        "outcome": admission.outcome,
        "reasons": [reason.code for reason in admission.reasons],
        "memory_id": str(admission.memory_id) if admission.memory_id else None,
    }
