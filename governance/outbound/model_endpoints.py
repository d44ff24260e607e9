"""The one outside language model that a tenant may use. Without one, no content leaves the machine."""

import re
from typing import Any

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
# The address is stored as it is, so it may have no other query: that could hold a credential.
_AZURE_QUERY = re.compile(r"api-version=\d{4}-\d\d-\d\d(?:-preview)?|api-version=(?:preview|v1)")
# Some servers put the opening tag into the prompt, so that only the closing one comes back.
_THINKING = re.compile(
    r"\A\s*(?:<(think|thinking)>.*?(?:</\1>|\Z)|(?![\s{`]).*?</think>)\s*", re.DOTALL | re.IGNORECASE
)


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
    url = _clean_url(url)
    if not TOKEN.fullmatch(ModelEndpoint(model=model).model_code):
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
    record(actor, Action.ENDPOINT_SET, endpoint, model=endpoint.model_code, checks_conflicts=checks_conflicts)
    return endpoint


def _clean_url(url: str) -> str:
    address, mark, query = url.partition("?")
    outbound.checked_address(url, takes_query=bool(_AZURE_QUERY.fullmatch(query)))
    return address.rstrip("/").removesuffix("/chat/completions") + (mark + query if query else "")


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
    address, mark, query = endpoint.url.partition("?")
    header, scheme = ("api-key", "") if query else ("Authorization", "Bearer ")
    headers = {header: scheme + endpoint.api_key} if endpoint.api_key else {}
    url = f"{address}/chat/completions{mark}{query}"
    match outbound.post_json(url, body, headers, settings.MODEL_TIMEOUT):
        case {"choices": [{"message": {"content": str() | list() as content}}, *_rest]}:
            return _THINKING.sub("", content if isinstance(content, str) else "".join(map(_text, content)))
    raise outbound.Unreachable(_("Its answer was not a chat completion."))


def _text(part: Any) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
    return ""
