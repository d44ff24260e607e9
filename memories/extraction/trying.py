"""What a conversation would yield, for the Playground. Nothing is stored, and no one's memories are read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import Actor
from governance.errors import Conflict
from governance.outbound import Unreachable, model_endpoints
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from governance.vocabulary import Scope, Source
from memories.admission.playground import try_out
from memories.content import MAX_TEXT
from memories.extraction import requests
from memories.extraction.finding import OTHER, Candidate, Conversation
from memories.extraction.requests import Turn
from memories.extraction.running import draft_of, marks_in
from memories.extraction.skips import Skip
from memories.language import encoder
from memories.models import Extraction
from memories.vocabulary import Outcome

MAX_CHARACTERS = 20_000

_ROLES = {
    "user": "user",
    "customer": "user",
    "person": "user",
    "assistant": "assistant",
    "agent": "assistant",
}
_TURN = re.compile(rf"^\s*({'|'.join(_ROLES)})\s*:", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Offer:
    text: str
    source: Source
    expires_at: datetime | None
    outcome: Outcome
    reasons: list[str]


@dataclass(frozen=True, repr=False)
class Skipped:
    text: str
    reason: Skip


@dataclass(frozen=True, repr=False)
class Yield:
    method: Extraction.Method
    offers: list[Offer]
    skipped: list[Skipped]


def turns_in(pasted: str) -> list[Turn]:
    """Read lines that start "User:" and "Assistant:". What comes before the first is the user's."""
    first, *rest = _TURN.split(pasted)
    labelled = zip(["user", *rest[::2]], [first, *rest[1::2]], strict=True)
    return [Turn(_ROLES.get(role.lower(), "user"), text.strip()) for role, text in labelled if text.strip()]


@action(Permission.MEMORIES_WRITE, Permission.SHARED_READ)
def try_conversation(actor: Actor, turns: Sequence[Turn], purpose: str | None, *, ask_model: bool) -> Yield:
    requests.check(turns, MAX_CHARACTERS)
    chosen, spoken = purpose_for(actor, purpose), requests.cleaned(requests.spoken_in(turns, None))
    endpoint = model_endpoints.configured() if ask_model else None
    try:
        conversation = Conversation(spoken, timezone.now(), chosen)
        endpoint = endpoint if conversation.sentences else None
        found = conversation.by_model(endpoint, [], "") if endpoint else conversation.by_classifiers()
    except encoder.Unavailable:
        raise Conflict(
            _("The language model is not loaded yet. Try again shortly."), code="not_ready"
        ) from None
    except Unreachable as error:
        raise Conflict(_("The model endpoint failed. %s") % error, code="model_failed") from None
    skipped = [Skipped(each.said, each.skip) for each in conversation.sentences if each.skip]
    skipped += [Skipped(each["content"], Skip.SEVERAL_SPEAKERS) for each in spoken if each["role"] == OTHER]
    offers = [_offer(actor, each, chosen.slug) for each in found]
    return Yield(Extraction.Method.MODEL if endpoint else Extraction.Method.RULES, offers, skipped)


def _offer(actor: Actor, candidate: Candidate, purpose: str) -> Offer:
    draft = draft_of(actor, candidate)
    if marks_in(candidate.text) or len(candidate.text) > MAX_TEXT:
        reason = _("It is too long, or holds a secret or an identifier that the policy refuses.")
        return Offer(candidate.text, draft.source, None, Outcome.REJECTED, [reason])
    verdict = try_out(actor, draft, Scope.USER, purpose).verdict
    reasons = [each.message for each in verdict.reasons]
    return Offer(candidate.text, draft.source, draft.expires_at, verdict.outcome, reasons)
