"""Adding, changing, testing and removing connections.

Each change is journalled: after a restore, an erasure must still reach every store, and no other.
"""

from collections.abc import Mapping
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor
from governance.db.locks import lock_setup
from governance.db.slugs import MAX_NAME, is_printable
from governance.errors import Conflict, Invalid
from governance.events import NewEvent, record, record_all
from governance.models.base import found
from governance.outbound import Unreachable, signatures
from governance.people.subjects import clean_id
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from workflows.exchange.connections import health, retries
from workflows.exchange.connections.settings import cleaned
from workflows.exchange.connections.stores import webhook
from workflows.models.connections import Connection
from workflows.models.stores import KINDS

MAX_CONNECTIONS = 100
_SAVED, _REMOVED = "connection.saved", "connection.removed"


def visible_connections(actor: Actor) -> QuerySet[Connection]:
    actor.require(Permission.SETUP_READ)
    return all_connections()


def access_connection(actor: Actor, connection_id: UUID) -> Connection:
    return found(visible_connections(actor).filter(id=connection_id).first())


def all_connections() -> QuerySet[Connection]:
    return Connection.objects.order_by("name")


def with_waiting(connections: QuerySet[Connection]) -> QuerySet[Connection]:
    return connections.annotate(waiting=Count("errands", filter=Q(errands__settled_at=None)))


@action(Permission.SETUP_WRITE)
def add_connection(actor: Actor, name: str, kind: str, settings: Mapping[str, str]) -> Connection:
    if kind not in KINDS:
        raise Invalid("kind", _("Choose among: %s.") % ", ".join(KINDS))
    connection = Connection(kind=kind, settings=cleaned(KINDS[kind], settings))
    if connection.of_kind is webhook.KIND:
        connection.settings[webhook.SECRET] = signatures.new_secret()
    lock_setup()
    if Connection.objects.count() >= MAX_CONNECTIONS:
        raise Conflict(_("There can be up to %d connections.") % MAX_CONNECTIONS, code="too_many")
    _save(connection, name)
    record(actor, Action.CONNECTION_ADDED, connection, kind=kind)
    return connection


@action(Permission.SETUP_WRITE)
def change_connection(
    actor: Actor, connection_id: UUID, name: str | None = None, settings: Mapping[str, str] | None = None
) -> Connection:
    """Settings that are left out stay as they are. Whatever waits for the connection tries again."""
    lock_setup()
    connection = access_connection(actor, connection_id)
    before = connection.settings
    connection.settings = before | cleaned(connection.of_kind, settings or {}, before)
    changed = [each for each, value in connection.settings.items() if value != before.get(each, "")]
    if changed:
        connection.checked_at = connection.proven_at = None
        connection.problem, connection.test_failed, connection.limits = "", False, []
        connection.revision += 1
    _save(connection, connection.name if name is None else name)
    record(actor, Action.CONNECTION_CHANGED, connection, changed=changed)
    retries.wake_all_for(connection)
    return connection


@action(Permission.SETUP_WRITE)
def renew_secret(actor: Actor, connection_id: UUID) -> Connection:
    lock_setup()
    connection = access_connection(actor, connection_id)
    if webhook.SECRET not in connection.settings:
        raise Conflict(_("Only a webhook has a signing secret."), code="not_a_webhook")
    connection.settings[webhook.SECRET] = signatures.new_secret()
    _save(connection, connection.name)
    record(actor, Action.CONNECTION_CHANGED, connection, changed=[webhook.SECRET])
    return connection


@action(Permission.SETUP_WRITE)
def remove_connection(actor: Actor, connection_id: UUID) -> None:
    """Nothing in the store is touched. Requests that wait for it pass to staff, and are not let off."""
    lock_setup()
    connection = access_connection(actor, connection_id)
    journal.write(_REMOVED, [connection.id])
    journal.forget_row(_SAVED, connection.id)
    record(actor, Action.CONNECTION_REMOVED, connection, kind=connection.kind)
    retries.wake_all_for(connection)
    connection.delete()


@action(Permission.SETUP_WRITE)
def try_connection(actor: Actor, connection_id: UUID, subject: str | None = None) -> health.Trial:
    """Say whether the settings find people and allow deletion. `subject` is someone whom the store holds."""
    connection = access_connection(actor, connection_id)
    if (store := connection.store) is None:
        raise Conflict(_("A manual task has nothing to test."), code="manual")
    try:
        trial = health.trial(actor, connection, store, clean_id(subject) if subject else None)
        limits = store.limits()
    except Unreachable as error:
        trial, limits = health.Trial(False, str(error)), []
    trial = health.note_trial(connection, trial, limits)
    record_all(
        actor, [NewEvent(Action.CONNECTION_TESTED, connection, result="ok" if trial.works else "failed")]
    )
    if trial.works:
        retries.wake_all_for(connection)
    return trial


def _save(connection: Connection, name: str) -> None:
    connection.name = " ".join(name.split())
    if not 0 < len(connection.name) <= MAX_NAME or not is_printable(connection.name):
        raise Invalid("name", _("Use 1 to %d characters.") % MAX_NAME)
    if Connection.objects.filter(name=connection.name).exclude(id=connection.id).exists():
        raise Invalid("name", _("Another connection has this name already."), code="taken")
    connection.save()
    journal.write_row(_SAVED, connection)


@journal.replays(_SAVED)
def _save_again(entry: JournalEntry) -> None:
    if connection := journal.read_row(entry, Connection):
        connection.save(force_update=Connection.objects.filter(id=connection.id).exists())


@journal.replays(_REMOVED)
def _remove_again(entry: JournalEntry) -> None:
    journal.forget_row(_SAVED, entry.target_id)
    if connection := Connection.objects.filter(id=entry.target_id).first():
        retries.wake_all_for(connection)
        connection.delete()
