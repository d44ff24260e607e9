"""The one outside language model that a tenant may use. Without one, no content leaves the machine."""

from django.conf import settings
from django.utils.translation import gettext as _

from audit.log import TOKEN
from audit.vocabulary import Action
from governance import journal, outbound
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.auth.safeguards import asking
from governance.db.locks import lock_setup
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import ModelEndpoint
from governance.models.base import found
from governance.permissions import Permission
from governance.vault.models import JournalEntry

_DROPPED = "endpoint.dropped"


def configured() -> ModelEndpoint | None:
    """Return the endpoint if content may be sent to it."""
    return ModelEndpoint.objects.filter(awaits_approval=False).first()


def stored() -> ModelEndpoint | None:
    return ModelEndpoint.objects.first()


@action(Permission.SETUP_WRITE)
def set_endpoint(
    actor: Actor, url: str, model: str, api_key: str = "", checks_conflicts: bool = False
) -> ModelEndpoint:
    """An empty key keeps the stored one, unless the address changes: a key must not follow it elsewhere."""
    url = url.rstrip("/").removesuffix("/chat/completions")
    outbound.checked_address(url)
    if not TOKEN.fullmatch(model):
        raise Invalid("model", _("Use the model’s id, such as gpt-4o-mini or llama3.1:8b."))
    if not (api_key.isascii() and api_key.isprintable()):
        raise Invalid("api_key", _("A key has only printable ASCII characters."))
    lock_setup()
    endpoint = stored() or ModelEndpoint()
    if endpoint.url not in {"", url}:
        journal.write(_DROPPED, [endpoint.id])
    asking.hold_endpoint(actor, endpoint, url, checks_conflicts)
    endpoint.api_key = api_key or (endpoint.api_key if endpoint.url == url else None)
    endpoint.url, endpoint.model, endpoint.checks_conflicts = url, model, checks_conflicts
    endpoint.save()
    record(actor, Action.ENDPOINT_SET, endpoint, model=model, checks_conflicts=checks_conflicts)
    return endpoint


@action(Permission.SETUP_WRITE)
def remove_endpoint(actor: Actor) -> None:
    lock_setup()
    endpoint = found(stored())
    record(actor, Action.ENDPOINT_REMOVED, endpoint)
    journal.write(_DROPPED, [endpoint.id])
    asking.withdraw(actor, asking.waiting().filter(target_id=endpoint.id))
    endpoint.delete()


@journal.replays(_DROPPED)
def _drop_again(entry: JournalEntry) -> None:
    """A restore must not send content to an address that an admin has given up."""
    asking.withdraw(
        SystemActor(tenant_id=entry.tenant_id), asking.waiting().filter(target_id=entry.target_id)
    )
    ModelEndpoint.objects.filter(id=entry.target_id).delete()


@action(Permission.SETUP_WRITE)
def try_endpoint(actor: Actor) -> None:
    try:
        complete(found(stored()), "Answer with one word.", "Say ready.")
    except outbound.Unreachable as error:
        raise Conflict(str(error), code="endpoint_unreachable") from None


def complete(endpoint: ModelEndpoint, instructions: str, message: str) -> str:
    body = {
        "model": endpoint.model,
        "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": message}],
    }
    headers = {"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
    reply = outbound.post_json(f"{endpoint.url}/chat/completions", body, headers, settings.MODEL_TIMEOUT)
    match reply:
        case {"choices": [{"message": {"content": str(content)}}, *_rest]}:
            return content
    raise outbound.Unreachable(_("Its answer was not a chat completion."))
