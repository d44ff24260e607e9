"""How a session began decides which of its user's memberships it opens.

One account can serve several tenants, so an identity provider may open only its own tenant's membership.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from allauth.account.utils import perform_login
from django.contrib import auth
from django.http import HttpRequest, HttpResponse

from governance.models import Staff, User
from governance.models.base import found
from memsteward.config import providers

TENANT_IN_SESSION = "tenant"
_WAY_IN = "way_in"


class Way(StrEnum):
    PASSWORD = "password"
    LINK = "link"
    PROVIDER = "provider"


@dataclass(frozen=True)
class WayIn:
    way: str = Way.PASSWORD
    tenant: str = ""  # the slug of the one whose provider it was
    proved_at: float | None = None  # when the provider last saw their credentials

    @classmethod
    def of(cls, request: HttpRequest) -> "WayIn":
        return cls(**request.session.get(_WAY_IN, {}))

    def keep(self, request: HttpRequest) -> None:
        request.session[_WAY_IN] = asdict(self)

    @property
    def provider(self) -> providers.Provider | None:
        return providers.configured().get(self.tenant)

    def open_memberships(self, memberships: Sequence[Staff]) -> list[Staff]:
        return [membership for membership in memberships if self._opens(membership)]

    def _opens(self, membership: Staff) -> bool:
        if self.way == Way.PROVIDER:
            return (
                self.provider is not None
                and membership.tenant.slug == self.tenant
                and bool(membership.identity)
            )
        if self.way == Way.LINK:
            return True  # the operator's way in when a provider is down
        if provider := providers.configured().get(membership.tenant.slug):
            return not (membership.identity or provider.only)
        # Someone else may have claimed the address by invitation before the provider named its owner.
        return not membership.identity or membership.user.vouched_for


def user_of(request: HttpRequest) -> User:
    return found(request.user if isinstance(request.user, User) else None)


def sign_in(request: HttpRequest, user: User, way_in: WayIn, next_url: str | None = None) -> HttpResponse:
    """Start a new session. Whoever has a second factor is asked for it first, whichever way they came."""
    place = request.session.get(TENANT_IN_SESSION) if request.user == user else None
    auth.logout(request)
    if place:
        request.session[TENANT_IN_SESSION] = place
    carried: dict[str, Any] = {"way_in": asdict(way_in)}
    response: HttpResponse = perform_login(request, user, redirect_url=next_url, signal_kwargs=carried)
    return response
