"""Threads go whole, by deletion or when they have been idle for the policy's `run_days`.

A deletion is journalled, so no restore undoes it. Under a hold, the rows wait out of every reader's reach.
"""

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, journal
from governance.actions import action
from governance.actors import AgentActor, SystemActor
from governance.events import NewEvent, record, record_all
from governance.models import Job
from governance.people import owners
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from workflows.models.threads import Thread
from workflows.state import custody
from workflows.state.threads import access
from workflows.state.threads.access import ThreadName

_DELETED = "thread.deleted"
_BATCH = 10


@action(Permission.STATE_WRITE)
def delete_thread(actor: AgentActor, named: ThreadName) -> None:
    if thread := locked_for_removal(actor, named):
        delete_locked(actor, thread)


def locked_for_removal(actor: AgentActor, named: ThreadName) -> Thread | None:
    """Neither a restriction nor a no to its purpose stands in the way of removing it."""
    threads = access.own_threads(actor, named.subject).filter(lookup=access.lookup(actor, named.name))
    seen = access.only_one(threads)
    if seen is None:
        return None
    owners.lock(seen.subject_id)
    return threads.filter(id=seen.id).first()


def delete_locked(actor: AgentActor, thread: Thread) -> None:
    journal.write(_DELETED, [thread.id])
    record(actor, Action.THREAD_DELETED, thread, subject_id=thread.subject_id)
    _drop(thread)


def _drop(thread: Thread) -> None:
    row = Thread.objects.filter(id=thread.id)
    row.update(kept_until=thread.created_at, lookup=None)
    row.exclude(custody.held()).delete()


@journal.replays(_DELETED)
def _delete_again(entry: JournalEntry) -> None:
    if thread := Thread.objects.filter(id=entry.target_id).first():
        owners.lock(thread.subject_id)
        _drop(thread)


def expired() -> QuerySet[Thread]:
    return Thread.objects.filter(access.expired())


def due() -> QuerySet[Thread]:
    return expired().exclude(custody.spared())


@jobs.job_kind("threads.expire", _("Remove expired threads"))
def remove_expired(actor: SystemActor, job: Job) -> jobs.Progress:
    first = due().first()
    if first is None:
        return jobs.Progress("removing")
    owners.lock(first.subject_id)
    threads = list(due().filter(subject_id=first.subject_id)[:_BATCH])
    record_all(actor, (NewEvent(Action.THREAD_EXPIRED, each, each.subject_id) for each in threads))
    Thread.objects.filter(id__in=[each.id for each in threads]).delete()
    return jobs.Progress("removing", len(threads), due().count())
