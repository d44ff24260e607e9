"""Which threads an agent reaches: its own. Expiry is checked here, so it holds with no worker running."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import policy
from governance.actors import AgentActor
from governance.errors import Conflict
from governance.people.subjects import find_subject, leaving_ids
from governance.permissions import Permission
from governance.vault import keys
from workflows.models.threads import Thread
from workflows.state import custody


@dataclass(frozen=True, repr=False)
class ThreadName:
    name: str
    subject: str | None = None  # two people can each have a thread of one name


def idle_limit() -> timedelta:
    return timedelta(days=policy.active().rules.run_days)


def expired() -> Q:
    now = timezone.now()
    return Q(kept_until__lte=now) | Q(active_at__lte=now - idle_limit())


def own_threads(actor: AgentActor, subject: str | None) -> QuerySet[Thread]:
    """Also those of restricted people, which can still be deleted."""
    actor.require(Permission.STATE_READ, Permission.STATE_WRITE)
    threads = (
        Thread.objects.filter(agent_id=actor.id).exclude(expired()).exclude(subject_id__in=leaving_ids())
    )
    if subject is not None:
        person = find_subject(actor, subject)
        return threads.filter(subject=person) if person else threads.none()
    return threads.filter(subject_id=actor.subject_id) if actor.subject_id else threads


def visible_threads(actor: AgentActor, subject: str | None) -> QuerySet[Thread]:
    return own_threads(actor, subject).exclude(custody.suspended())


def find_thread(actor: AgentActor, named: ThreadName) -> Thread | None:
    thread = only_one(visible_threads(actor, named.subject).filter(lookup=lookup(actor, named.name)))
    return thread and still_wanted(actor, thread)


def still_wanted(actor: AgentActor, thread: Thread) -> Thread:
    """After a no to its purpose, its agent can only delete it."""
    custody.require_purpose(thread.subject_id, custody.purpose_of(actor, thread.purpose))
    return thread


def only_one(threads: QuerySet[Thread]) -> Thread | None:
    matches = list(threads[:2])
    if len(matches) > 1:
        message = _("Several people have a thread of this name. Say whose, in `subject`.")
        raise Conflict(message, code="thread_ambiguous")
    return next(iter(matches), None)


def lookup(actor: AgentActor, name: str) -> bytes:
    return keys.cipher(keys.TenantKey.LOOKUP.id(actor.tenant_id)).digest("thread", str(actor.id), name)


def run_lookup(actor: AgentActor, run: str) -> bytes:
    return keys.cipher(keys.TenantKey.LOOKUP.id(actor.tenant_id)).digest("thread run", str(actor.id), run)


def inherited_from(thread: Thread) -> dict[str, object]:
    """Return the fields of a thread that takes parts of this one, whose digests have to stay valid."""
    names = "subject_id", "agent_id", "purpose", "key_id", "active_at", "kept_until"
    return {name: getattr(thread, name) for name in names}


def digest(thread: Thread, name: str) -> bytes:
    return keys.cipher(thread.key_id or thread.subject_id).digest("thread part", name)


def listed_threads(actor: AgentActor, subject: str | None) -> QuerySet[Thread]:
    if subject is None and actor.subject_id is None:
        actor.require(Permission.SUBJECTS_LIST)  # the list names everyone who has a thread
    return visible_threads(actor, subject).select_related("subject")
