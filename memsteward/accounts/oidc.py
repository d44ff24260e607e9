"""Signing in through a tenant's OpenID Connect provider. django-allauth speaks the protocol."""

import logging
from collections.abc import Mapping
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.openid_connect import views as allauth
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from governance.actors import SystemActor
from governance.errors import Refusal
from governance.models import Tenant
from governance.staff import federation
from memsteward.accounts.sessions import Way, WayIn, sign_in
from memsteward.config import providers
from memsteward.config.providers import Provider
from memsteward.portal import front_door
from memsteward.web.links import next_url

logger = logging.getLogger(__name__)

# A provider that is down raises the first; one that answers nonsense, the others.
_FAILURES = OSError, KeyError, ValueError


@require_safe
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    """A link leads here, not a form: the content security policy lets no form end up on another site."""
    if provider_id not in providers.everyones():
        raise Http404
    again = "again" in request.GET
    # With max_age, the provider has to say when it last saw the person's credentials.
    asking = {"prompt": "login", "max_age": 0} if again else {"max_age": settings.SESSION_COOKIE_AGE}
    onward = next_url(request, reverse("console:overview"))
    try:
        response: HttpResponse = (
            get_adapter()
            .get_provider(request, provider_id)
            .redirect(request, "login", onward, {"again": again}, auth_params=asking)
        )
    except _FAILURES as failure:
        return _failed(request, failure)
    return response


@require_safe
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = allauth.callback(request, provider_id)
    except _FAILURES as failure:
        return _failed(request, failure)
    return response


class Adapter(DefaultSocialAccountAdapter):
    def list_apps(
        self, request: HttpRequest, provider: str | None = None, client_id: str | None = None
    ) -> list[SocialApp]:
        return [_app(each) for each in providers.everyones().values() if provider in {None, each.id}]

    def get_provider(self, request: HttpRequest, provider: str, client_id: str | None = None) -> Any:
        # A tenant's slug is never the name of one of django-allauth's own providers, whatever it looks like.
        return self.get_app(request, provider).get_provider(request)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Take over before django-allauth would tie the identity to the whole account."""
        raise ImmediateHttpResponse(_arrive(request, sociallogin))

    def on_authentication_error(self, request: HttpRequest, provider: Any, **failure: Any) -> None:
        raise ImmediateHttpResponse(_failed(request, failure.get("exception")))


def _app(provider: Provider) -> SocialApp:
    return SocialApp(
        provider="openid_connect",
        provider_id=provider.id,
        name=provider.name,
        client_id=provider.client_id,
        secret=provider.client_secret,
        settings={
            "server_url": provider.issuer,
            "scope": list(dict.fromkeys(["openid", *provider.scopes])),
            "oauth_pkce_enabled": True,
        },
    )


def _arrive(request: HttpRequest, login: SocialLogin) -> HttpResponseBase:
    provider = providers.everyones()[login.provider.app.provider_id]
    token, profile = login.account.extra_data["id_token"], login.account.extra_data["userinfo"]
    tenant = Tenant.objects.filter(slug=provider.tenant).first()
    if tenant is None:
        return _refused(request, _("This server has no organisation called %s yet.") % provider.tenant)
    if token["sub"] != profile["sub"]:
        return _failed(request, None)
    if not provider.roles:
        return front_door.arrive(request, tenant, provider.email_in({**token, **profile}), token | profile)
    try:
        membership = federation.admit(
            SystemActor(tenant_id=tenant.id), _identity(provider, {**token, **profile})
        )
    except Refusal as refusal:
        return _refused(request, refusal.message)
    if membership is None:
        return _refused(
            request, _("None of your groups has a role here. Ask whoever manages %s.") % provider.name
        )
    # Without a time, a sign-in counts as recent only if we asked for a new one.
    unstated = None if login.state["data"]["again"] else 0
    proved_at = token["auth_time"] if isinstance(token.get("auth_time"), int | float) else unstated
    return sign_in(request, membership.user, WayIn(Way.PROVIDER, tenant.slug, proved_at), login.state["next"])


def _identity(provider: Provider, claims: Mapping[str, Any]) -> federation.Identity:
    return federation.Identity(
        issuer=provider.issuer,
        sub=str(claims["sub"]),
        email=provider.email_in(claims),
        name=str(claims.get("name") or ""),
        roles=provider.roles_in(claims),
    )


def _refused(request: HttpRequest, reason: str, status: int = 403) -> HttpResponse:
    return render(request, "accounts/refused.html", {"reason": reason}, status=status)


def _failed(request: HttpRequest, failure: Exception | None) -> HttpResponse:
    match = request.resolver_match
    if peoples := providers.for_people().get(match.kwargs.get("provider_id", "") if match else ""):
        return front_door.turn_back(peoples.tenant)
    if failure is None:
        return _refused(request, _("It was cancelled, took too long or was refused by your provider."), 401)
    logger.warning("The exchange with an identity provider failed", exc_info=failure)
    return _refused(
        request, _("Your provider could not be reached, or did not accept this server’s settings."), 502
    )
