from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.actors import StaffActor
from governance.agents import approving
from governance.auth.safeguards import approvers, switches
from governance.auth.safeguards.asking import Kind
from governance.errors import Forbidden
from governance.models import Agent, ApiKey, McpAccess, ModelEndpoint, SecondApproval, Staff
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from governance.portal.connecting import SCOPES
from governance.staff import members
from governance.vocabulary import Sensitivity
from memsteward.accounts import second_factor
from memsteward.accounts.freshness import signed_in_recently
from memsteward.config import providers
from memsteward.console.core.frame import StaffRequest, render_plain_form, staff_page
from memsteward.console.core.names import Names
from memsteward.web import links
from memsteward.web.forms import ChangeForm
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of


class SafeguardsForm(ChangeForm):
    needs_second_factor = forms.BooleanField(
        label=gettext_lazy("Staff need a second factor"),
        required=False,
        help_text=gettext_lazy(
            "Whoever has none sets up an authenticator app at their next page, you included."
        ),
    )
    keys_need_approval = forms.BooleanField(
        label=gettext_lazy("A key that reads private memory needs a second approver"),
        required=False,
        help_text=gettext_lazy(
            "So do more reach for an agent, a model endpoint, an MCP client, a new approver, and switching "
            "this off. It applies while you have two admins or compliance officers. Present keys work on."
        ),
    )


@dataclass(frozen=True)
class Described:
    approval: SecondApproval
    what: str
    details: list[str]
    objection: Forbidden | None
    alone: bool


@staff_page(Permission.SETUP_READ)
def safeguards(request: StaffRequest) -> HttpResponse:
    actor, names = request.actor, Names(request.actor)
    page = page_of(approving.decided_approvals(actor), request.GET.get("cursor"), 10)
    tenant = request.frame.membership.tenant
    context = {
        "tenant": tenant,
        "has_second": approvers.applies_to_everyone(),
        "waiting": [_described(actor, names, each) for each in approving.waiting_approvals(actor)],
        "declined": members.declined_approvers(actor),
        "page": page,
        "decided": [(each, _what(names, each)) for each in page.rows],
        "unenrolled": second_factor.unenrolled(members.visible_staff(actor)),
        "provider": providers.configured().get(tenant.slug),
        "callback": links.absolute("openid_connect_callback", tenant.slug),
    }
    return render(request, "console/grants/safeguards.html", context)


def _described(actor: StaffActor, names: Names, approval: SecondApproval) -> Described:
    return Described(
        approval,
        _what(names, approval),
        _details(approval),
        approving.objection_to(actor, approval),
        approving.may_approve_alone(actor, approval),
    )


def _what(names: Names, approval: SecondApproval) -> str:
    match approval.kind:
        case Kind.KEY if isinstance(key := approving.target_of(approval), ApiKey):
            return format_html(_("A key for {}, ending in {}"), names.agent(key.agent_id), key.hint)
        case Kind.WIDENING:
            return format_html(_("More reach for {}"), names.agent(approval.target_id))
        case Kind.MCP_CLIENTS if isinstance(access := approving.target_of(approval), McpAccess):
            return format_html(_("New MCP clients for {}"), names.agent(access.agent_id))
        case Kind.APPROVER:
            return format_html(_("{} as a second approver"), names.staff(approval.target_id))
    return approval.get_kind_display()


def _details(approval: SecondApproval) -> list[str]:
    """Say what the approver would be agreeing to."""
    match approving.target_of(approval) or approval.kind:
        case ApiKey(agent=Agent() as agent) as key:
            whom = _("Only for %s") % key.subject.external_id if key.subject else _("For every person")
            return [whom, *_reach(key.reach, agent.purposes, agent.ceiling)]
        case Kind.WIDENING:
            after = approving.widened(approval)
            gained = " · ".join(_reach(**approval.additions))
            whole = " · ".join(_reach(list(after.permissions), list(after.purposes), after.ceiling))
            return [_("Gains: %s") % gained, _("Then has: %s") % whole]
        case McpAccess(agent=agent):
            sent = _("The private memories of each person who agrees would be sent to: %s")
            reach = _reach(
                [each for each in SCOPES if each in agent.permissions], agent.purposes, agent.ceiling
            )
            return [sent % ", ".join(approval.additions["clients"]), " · ".join(reach)]
        case Staff(user=user):
            return [_("Check that %s is a colleague, and not another address of the asker.") % user.email]
        case ModelEndpoint(url=url):
            return [_("Conversations and private memories would be sent to %s.") % url]
        case Kind.SWITCH_OFF:
            return [_("One admin alone could then make a key that reads everyone’s private memory.")]
    return []  # a key that went with the person to whom it was bound


def _reach(permissions: list[str], purposes: list[str], ceiling: str | None) -> list[str]:
    return [
        *(str(Permission(name).label) for name in permissions),
        *(_("The purpose “%s”") % each for each in all_purposes().values() if each.slug in purposes),
        *([str(Sensitivity(ceiling).label)] if ceiling else []),
    ]


@staff_page(Permission.SETUP_WRITE, FORM)
@signed_in_recently
def change(request: StaffRequest) -> HttpResponse:
    tenant = request.frame.membership.tenant
    form = SafeguardsForm(
        request, initial={name: getattr(tenant, name) for name in SafeguardsForm.base_fields}
    )
    if form.is_valid():
        with form.showing_refusals():
            saved = switches.set_safeguards(request.actor, **form.cleaned_data)
            if saved.keys_need_approval and not form.cleaned_data["keys_need_approval"]:
                waits = _("Keys still need a second approver, until someone else agrees to switch that off.")
                messages.warning(request, waits)
            else:
                messages.success(request, _("Saved."))
            return redirect("console:safeguards")
    return render_plain_form(request, form, _("Safeguards"), _("Save"))


@staff_page(Permission.ACCESS_ASK, POST)
@signed_in_recently
def approve(request: StaffRequest, id: UUID) -> HttpResponse:
    if approving.is_in_effect(approving.approve(request.actor, id)):
        messages.success(request, _("Approved. It is in effect now."))
    else:
        messages.warning(
            request, _("Approved, but it has no effect: the key has ended, or its agent is off.")
        )
    return redirect("console:safeguards")


@staff_page(Permission.ACCESS_ASK, POST)
def decline(request: StaffRequest, id: UUID) -> HttpResponse:
    approving.decline(request.actor, id)
    messages.success(request, _("Declined."))
    return redirect("console:safeguards")
