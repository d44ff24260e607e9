"""Which messages an audit event gives rise to. Their type is its action, with three exceptions."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from audit.models import Event
from audit.vocabulary import Action, Decision
from workflows.models.webhooks import Topic

CORRECTED = "memory.corrected"  # another version now serves, whoever wrote or approved it
WAITS_FOR_REVIEW = "review.requested"
WAITS_FOR_PERSON = "memory.waiting"
CHECKPOINT, TEST = "audit.checkpoint", "webhook.test"  # these two have no event
LABELS = dict(Action.choices) | {
    CORRECTED: _("Memory corrected"),
    WAITS_FOR_REVIEW: _("Memory waits for review"),
    WAITS_FOR_PERSON: _("Memory waits for the person"),
    CHECKPOINT: _("Checkpoint"),
    TEST: _("Test"),
}

_ACTIONS = {
    Topic.DELETIONS: [
        Action.MEMORY_DELETED,
        Action.MEMORY_EXPIRED,
        Action.ERASURE_BEGUN,
        Action.SUBJECT_ERASED,
    ],
    Topic.CORRECTIONS: [
        Action.MEMORY_ROLLED_BACK,
        Action.MEMORY_REINSTATED,
        Action.CONFLICT_RESOLVED,
        Action.CONFLICT_REOPENED,
    ],
    Topic.RESTRICTIONS: [
        Action.MEMORY_SUPPRESSED,
        Action.MEMORY_RESUMED,
        Action.MEMORY_QUARANTINED,
        Action.MEMORY_RELEASED,
        Action.MEMORY_WITHHELD,
        Action.MEMORY_RETIRED,
        Action.POLICY_APPLIED,
        Action.SUBJECT_RESTRICTED,
        Action.SUBJECT_UNRESTRICTED,
        Action.SUBJECT_PAUSED,
        Action.SUBJECT_RESUMED,
        Action.CONSENT_GRANTED,
        Action.CONSENT_WITHDRAWN,
    ],
    Topic.REVIEWS: [
        Action.REVIEW_ENDORSED,
        Action.REVIEW_APPROVED,
        Action.REVIEW_REJECTED,
        Action.REVIEW_ESCALATED,
        Action.APPROVAL_REQUESTED,
        Action.APPROVAL_GRANTED,
        Action.APPROVAL_REJECTED,
        Action.APPROVAL_WITHDRAWN,
        Action.APPROVAL_EXPIRED,
    ],
    Topic.WAITING: [Action.CONFLICT_ASKED],
    Topic.REQUESTS: [
        Action.REQUEST_RECEIVED,
        Action.REQUEST_COMPLETED,
        Action.REQUEST_REFUSED,
        Action.REQUEST_CANCELLED,
    ],
    Topic.CHECKPOINTS: [Action.LOG_RESTARTED, Action.VERIFICATION_FAILED],
}
_TOPICS: dict[str, Topic] = {action: topic for topic, actions in _ACTIONS.items() for action in actions}
_MAY_WAIT = {Action.MEMORY_CREATED, Action.MEMORY_UPDATED, Action.MEMORY_ACCEPTED, Action.POLICY_APPLIED}
_MAY_CORRECT = {Action.MEMORY_UPDATED, Action.MEMORY_ACCEPTED, Action.REVIEW_APPROVED}
_QUESTIONS = {Action.MEMORY_QUESTIONED, Action.CONFLICT_FOUND}


def types_of(event: Event) -> Iterator[tuple[Topic, str]]:
    if event.action in _TOPICS:
        yield _TOPICS[event.action], event.action
    is_shared = event.details.get("scope", "user") != "user"
    if event.action in _MAY_WAIT and event.policy_decision == Decision.HOLD:
        for_staff = event.approval_id or (is_shared and event.action == Action.POLICY_APPLIED)
        yield (Topic.REVIEWS, WAITS_FOR_REVIEW) if for_staff else (Topic.WAITING, WAITS_FOR_PERSON)
    elif event.action in _MAY_CORRECT and _replaces_a_version(event):
        yield Topic.CORRECTIONS, CORRECTED
    elif event.action in _QUESTIONS and event.details.get("kind") != "update":
        yield Topic.WAITING if event.subject_id else Topic.REVIEWS, event.action


def _replaces_a_version(event: Event) -> bool:
    if event.action == Action.MEMORY_ACCEPTED:
        return bool(event.details["version"] > 1)
    return bool(event.details.get("version_before"))
