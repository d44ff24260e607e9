from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from audit.vocabulary import Action
from governance.auth.account_events import tell_tenants
from governance.auth.authentication import memberships_of
from governance.models import User
from memsteward.accounts.freshness import note_proof
from memsteward.accounts.sessions import WayIn


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def post_login(self, request: HttpRequest, user: User, **login: Any) -> HttpResponse:
        way_in = WayIn(**(login["signal_kwargs"] or {}).get("way_in", {}))
        way_in.keep(request)
        second_factor = is_mfa_enabled(user)
        note_proof(request, None if second_factor else way_in.proved_at)
        memberships = way_in.open_memberships(memberships_of(user.id))
        tell_tenants(memberships, Action.STAFF_SIGNED_IN, **{way_in.way: True}, second_factor=second_factor)
        response: HttpResponse = super().post_login(request, user, **login)
        return response

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("console:account")
