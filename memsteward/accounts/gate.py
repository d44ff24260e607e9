"""From a signed-in session to the membership that it acts in."""

from dataclasses import dataclass

from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.actors import StaffActor
from governance.auth.authentication import memberships_of, staff_actor
from governance.models import Staff
from memsteward.accounts.sessions import TENANT_IN_SESSION, WayIn, user_of


@dataclass(frozen=True)
class Entry:
    actor: StaffActor
    membership: Staff
    memberships: list[Staff]  # those that this session opens


def enter(request: HttpRequest) -> Entry | HttpResponse:
    """Return the entry, or the page that stands in its way."""
    held, way_in = memberships_of(user_of(request).id), WayIn.of(request)
    memberships = way_in.open_memberships(held)
    if not memberships:
        return render(
            request,
            "accounts/no_membership.html",
            {"elsewhere": bool(held) and not way_in.tenant},
            status=403,
        )
    chosen = request.session.get(TENANT_IN_SESSION)
    membership = next((each for each in memberships if str(each.tenant_id) == chosen), memberships[0])
    given = way_in.provider is not None and way_in.provider.gives_second_factor
    # Setting one up ends every other session, so whoever has one has passed it.
    if membership.tenant.needs_second_factor and not given and not is_mfa_enabled(request.user):
        return redirect("mfa_activate_totp")
    return Entry(staff_actor(membership, held), membership, memberships)
