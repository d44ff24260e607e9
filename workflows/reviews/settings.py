from typing import Any

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import outbound
from governance.actions import action
from governance.actors import Actor
from governance.db.locks import lock_setup
from governance.errors import Invalid
from governance.events import record
from governance.models import ReviewSettings
from governance.permissions import Permission

MAX_TARGET_HOURS = 24 * 90
MAX_URL = 2000


def current() -> ReviewSettings:
    return ReviewSettings.objects.first() or ReviewSettings()


@action(Permission.SETUP_WRITE)
def change(actor: Actor, /, **changes: Any) -> ReviewSettings:
    lock_setup()
    settings = current()
    if changes.get("chat") == "":
        changes["chat_url"] = None
    changed = [name for name, value in changes.items() if getattr(settings, name) != value]
    for name in changed:
        setattr(settings, name, changes[name])
    if settings.chat and not settings.chat_url:
        raise Invalid("chat_url", _("Give the address of the channel’s webhook."))
    if settings.chat_url and not settings.chat:
        raise Invalid("chat", _("Say whether this address is Slack’s or Teams’."))
    if settings.chat_url and "chat_url" in changed:
        outbound.checked_address(settings.chat_url, field="chat_url", takes_query=True)
        settings.chat_problem = ""
    if changed:
        settings.save()
        record(actor, Action.REVIEWS_CONFIGURED, settings, changed=changed)
    return settings
