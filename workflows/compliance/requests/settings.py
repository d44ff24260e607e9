from datetime import datetime
from typing import Any
from zoneinfo import available_timezones

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.models import Event
from audit.vocabulary import Action
from governance import tenants
from governance.actions import action
from governance.actors import Actor
from governance.db.locks import lock_setup
from governance.errors import Invalid
from governance.events import record
from governance.permissions import Permission
from governance.tenancy import current_tenant_id
from workflows.compliance.requests.deadlines import calendars
from workflows.compliance.requests.wording import clean
from workflows.models.privacy import DeskSettings, Regime

TEXTS = ("contact", "complaint_route", "transfers")
RANGES = {
    "grace_hours": (0, 336),
    "backup_days": (0, 3650),
    "download_days": (1, 90),
    "record_months": (24, 120),  # the CCPA asks for 24
}
_COMPLAINT_ROUTES = {
    Regime.GDPR: gettext_lazy(
        "You can complain to the data protection authority where you live or work, and you can go to court."
    ),
    Regime.UK_GDPR: gettext_lazy(
        "You can complain to us, and to the UK’s data protection authority, the ICO. You can go to court."
    ),
    Regime.CCPA: gettext_lazy(
        "You can complain to the California Privacy Protection Agency, or to California’s Attorney General."
    ),
}


def current() -> DeskSettings:
    return DeskSettings.objects.first() or DeskSettings()


def backup_days() -> int:
    """What people are told. A 0 was chosen alone, and cannot leave those who came later without backups."""
    return current().backup_days or int(len(tenants.organisations()) > 1)


def backup_days_chosen() -> list[tuple[datetime, int]]:
    """Return every number that has been set, with its time. A receipt may have been issued under any."""
    events = Event.objects.filter(tenant_id=current_tenant_id(), action=Action.DESK_CONFIGURED)
    chosen = events.filter(details__values__has_key="backup_days")
    return list(chosen.values_list("timestamp", "details__values__backup_days"))


def complaint_route(regime: str | None = None) -> str:
    """The organisation's own words, or else what the request's law, by default the desk's, provides."""
    desk = current()
    return desk.complaint_route or str(_COMPLAINT_ROUTES[Regime(regime or desk.regime)])


@action(Permission.REQUESTS_WRITE)
def change(actor: Actor, /, **changes: Any) -> DeskSettings:
    lock_setup()
    settings = DeskSettings.objects.first() or DeskSettings()
    checked = {name: _checked(name, value) for name, value in changes.items()}
    changed = {name: value for name, value in checked.items() if value != getattr(settings, name)}
    if changed.get("backup_days") == 0 and len(tenants.organisations()) > 1:
        raise Invalid("backup_days", _("Use at least 1: other organisations here rely on the same backups."))
    if changed:
        for name, value in changed.items():
            setattr(settings, name, value)
        settings.save()
        switches = {name: value for name, value in changed.items() if isinstance(value, int)}
        record(actor, Action.DESK_CONFIGURED, settings, changed=sorted(changed), values=switches)
    return settings


def _checked(name: str, value: Any) -> Any:
    if name in TEXTS:
        return clean(name, value)
    if name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
        raise Invalid(name, _("Use a number from %d to %d.") % RANGES[name])
    if name == "time_zone" and value not in available_timezones():
        raise Invalid(name, _("Use the name of a time zone, such as Europe/Berlin."))
    if name == "calendar":
        known = {code.upper(): code for code in ["", *calendars()]}
        if value.strip().upper() not in known:
            raise Invalid(name, _("Use the code of a country or region, such as FR, DE-BY or GB-SCT."))
        return known[value.strip().upper()]
    return value
