"""The extraction job: find candidates in a conversation, then offer each to admission as its agent."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, model_endpoints, policy
from governance.actors import AgentActor, SystemActor
from governance.authentication import agent_actor
from governance.choices import choices_of
from governance.events import Happening, record_whatever_follows
from governance.models import Job
from governance.outbound import Unreachable
from governance.permissions import Permission
from governance.policy import Treatment
from governance.purposes import all_purposes
from governance.vocabulary import Source
from memories import writing
from memories.content import MAX_TEXT, Content
from memories.drafts import Address, Draft
from memories.extraction import asking, templates
from memories.extraction.echoes import Echoes
from memories.extraction.statements import retracts, statements
from memories.inspection import IDENTIFIERS
from memories.models import Extraction
from memories.vocabulary import Outcome

MAX_CANDIDATES = 200
MODEL_RETRIES = 2
_BATCH = 10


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
        extraction.turns, extraction.candidates = None, list(dict.fromkeys(found))[:MAX_CANDIDATES]
        progress = jobs.Progress("reading", 0, len(extraction.candidates))
    else:
        batch, extraction.candidates = extraction.candidates[:_BATCH], extraction.candidates[_BATCH:]
        echoes = Echoes(extraction.subject_id, extraction.created_at)
        extraction.results += [_offer(agent, extraction, text, echoes) for text in batch]
        progress = jobs.Progress("admitting", len(batch), len(extraction.candidates))
    if not progress.remaining:
        extraction.finished_at, extraction.template = timezone.now(), None
    extraction.save()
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


def _find(agent: AgentActor, extraction: Extraction, *, give_up: bool) -> list[str]:
    turns, endpoint = extraction.turns or [], model_endpoints.configured()
    said = [turn["content"] for turn in turns if turn["role"] == "user"]
    # Sending a conversation out is processing too, so it waits for the consent that the purpose needs.
    consented = not choices_of(extraction.subject_id).lacks_consent(all_purposes()[extraction.purpose])
    if endpoint and said and consented:
        sent = Happening(Action.EXTRACTION_SENT, extraction, extraction.subject_id, model=endpoint.model)
        record_whatever_follows(agent, sent)
        try:
            extraction.method = Extraction.Method.MODEL
            return asking.ask(endpoint, turns)
        except Unreachable:
            if not give_up:
                raise
    extraction.method = Extraction.Method.RULES
    meant = (turn for turn, following in pairwise([*said, ""]) if not retracts(following))
    return [statement for turn in meant for statement in statements(turn)]


def _offer(agent: AgentActor, extraction: Extraction, text: str, echoes: Echoes) -> dict[str, Any]:
    refused = [name for name in IDENTIFIERS if getattr(policy.active().rules, name) == Treatment.REFUSE]
    marks = {"secret": "secret", **dict.fromkeys(refused, "personal_identifier")}
    if codes := sorted({code for mark, code in marks.items() if f"[{mark}]" in text}):
        return {"outcome": Outcome.REJECTED, "reasons": codes, "memory_id": None}
    if len(text) > MAX_TEXT or echoes.includes(text):
        return {
            "outcome": "skipped",
            "reasons": ["too_long" if len(text) > MAX_TEXT else "just_recalled"],
            "memory_id": None,
        }
    # Only the rules keep the person's own words. A model's rewording is its inference.
    verbatim = extraction.method == Extraction.Method.RULES and Source.USER_STATEMENT in agent.sources
    draft = Draft(
        Content(text),
        Source.USER_STATEMENT if verbatim else Source.MODEL_INFERENCE,
        observed_at=extraction.created_at,
    ).changed(**templates.changes(extraction.template))
    if draft.expires_at and draft.expires_at <= timezone.now():
        return {"outcome": "skipped", "reasons": ["expired"], "memory_id": None}
    admission = writing.remember(
        agent, Address(subject=extraction.subject.external_id, purpose=extraction.purpose), draft, shows=False
    )
    return {
        "outcome": admission.outcome,
        "reasons": [reason.code for reason in admission.reasons],
        "memory_id": str(admission.memory_id) if admission.memory_id else None,
    }
