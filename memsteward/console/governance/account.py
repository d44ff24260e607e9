from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render

from governance.agents.api_keys import keys_of
from governance.models.base import found
from governance.permissions import ANY_STAFF
from governance.staff import members
from memsteward.accounts.sessions import TENANT_IN_SESSION
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web.pages import POST
from memsteward.web.paging import page_of


@staff_page(ANY_STAFF)
def account(request: StaffRequest) -> HttpResponse:
    page = page_of(keys_of(request.frame.membership), request.GET.get("cursor"), 10)
    return render(
        request, "console/governance/account.html", {"page": page, "sends_email": bool(settings.EMAIL_HOST)}
    )


@staff_page(ANY_STAFF, POST)
def set_notices(request: StaffRequest) -> HttpResponse:
    members.set_notices(request.actor, request.POST.get("wanted") == "yes")
    return redirect("console:account")


@staff_page(ANY_STAFF, POST)
def switch(request: StaffRequest, slug: str) -> HttpResponse:
    membership = found(next((each for each in request.frame.memberships if each.tenant.slug == slug), None))
    request.session[TENANT_IN_SESSION] = str(membership.tenant_id)
    return redirect("console:overview")
