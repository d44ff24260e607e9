"""The record of processing."""

from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from governance import policy
from governance.actors import Actor
from governance.auth.safeguards import approvers
from governance.models import Agent, ModelEndpoint, Staff, Tenant
from governance.permissions import Permission
from governance.policy import RULES, Treatment
from governance.policy.purposes import all_purposes
from memories.admission.inspection import IDENTIFIERS
from workflows.compliance.reports import retention
from workflows.compliance.reports.parts import Cell, Mark, Period, Section, Tone, as_of, days, facts
from workflows.compliance.requests import settings as desk_settings
from workflows.dashboard import census
from workflows.models.connections import Connection
from workflows.models.webhooks import Webhook


def sections(actor: Actor, period: Period) -> list[Section]:
    tenant, desk = Tenant.objects.get(id=actor.tenant_id), desk_settings.current()
    counts = census.current()
    missing = Mark(_("Not recorded"), Tone.WARN)
    controller = facts(
        "controller",
        _("Controller"),
        (_("Organisation"), tenant.name),
        (_("Contact for privacy"), desk.contact or missing),
        (_("People remembered"), counts.subjects),
        (_("Transfers to other countries, and their safeguards"), desk.transfers or missing),
        note=as_of(counts.counted_at),
    )
    limits = facts("retention", _("Time limits"), *((each.label, each.limit) for each in retention.stores()))
    return [
        controller,
        _purposes(counts.by_purpose),
        _categories(counts.by_label),
        _recipients(),
        limits,
        _safeguards(tenant),
    ]


def _purposes(held: dict[str, int]) -> Section:
    columns = {
        "purpose": _("Purpose"),
        "notice": _("What people are told"),
        "basis": _("Legal basis"),
        "retention": _("Kept for"),
        "memories": _("Memories"),
    }
    rows: list[dict[str, Cell]] = [
        {
            "purpose": each.name,
            "notice": each.notice or Mark(_("No notice"), Tone.WARN),
            "basis": each.get_basis_display(),
            "retention": days(each.retention_days),
            "memories": held.get(each.slug, 0),
        }
        for each in all_purposes().values()
    ]
    return Section("purposes", _("Purposes"), columns, rows)


def _categories(held: dict[str, int]) -> Section:
    rules = policy.active().rules
    rows: list[dict[str, Cell]] = [
        {
            "category": str(RULES[name].label),
            "treatment": str(Treatment(getattr(rules, name)).label),
            "memories": held.get(name, 0),
        }
        for name in (*IDENTIFIERS, "special_category", "criminal_offence", "child")
    ]
    columns = {"category": _("Category"), "treatment": _("Policy"), "memories": _("Memories")}
    note = _(
        "Memories hold preferences, facts, procedures and episodes; sessions hold conversations, and runs "
        "the steps of tasks. The counts below come from screening, which can miss things."
    )
    return Section("categories", _("Categories of data"), columns, rows, note)


def _recipients() -> Section:
    names = {slug: each.name for slug, each in all_purposes().items()}
    reading = {Permission.MEMORIES_READ, Permission.STATE_READ}
    recipients = [
        *(
            (each.name, _("Agent"), _("Content, for: %s") % ", ".join(names[slug] for slug in each.purposes))
            for each in Agent.objects.filter(enabled=True).order_by("name")
            if reading.intersection(each.permissions)
        ),
        *(
            (_host(each.url), _("Model endpoint"), _("Conversations and memories, without secrets"))
            for each in ModelEndpoint.objects.filter(awaits_approval=False)
        ),
        *(
            (_host(url), _("Embedding service"), _("Every memory and query"))
            for url in filter(None, [settings.EMBEDDING_URL])
        ),
        *(
            (each.name, _("Connected store"), _("People’s ids, when they make a request"))
            for each in Connection.objects.order_by("name")
        ),
        *(
            (_host(each.url), _("Webhook"), _("Ids, and no content"))
            for each in Webhook.objects.filter(enabled=True).order_by("name")
        ),
    ]
    columns = {"recipient": _("Recipient"), "kind": _("Kind"), "receives": _("Receives")}
    return Section(
        "recipients", _("Recipients"), columns, [dict(zip(columns, each, strict=True)) for each in recipients]
    )


def _safeguards(tenant: Tenant) -> Section:
    def switch(on: bool) -> Mark:
        return Mark(_("Required"), Tone.GOOD) if on else Mark(_("Not required"), Tone.WARN)

    return facts(
        "safeguards",
        _("Safeguards"),
        (_("Encryption"), _("All content. A person’s own is under a key that their erasure destroys")),
        (_("Separation"), _("Row-level security between organisations")),
        (_("Audit"), _("Every change and use, in a signed log")),
        (_("Staff access to private content"), _("For one person, with a reason, for a limited time")),
        (_("Members of staff"), Staff.objects.filter(removed_at=None).count()),
        (_("A second factor for staff"), switch(tenant.needs_second_factor)),
        (_("A second approver for keys"), switch(approvers.applies_to_everyone())),
    )


def _host(url: str) -> str:
    """Return only the host, since the rest of an address can hold a token."""
    return urlsplit(url).hostname or ""
