"""Reads the operator's file of OpenID Connect providers: for each tenant's staff, and for its people.

No page edits them. An admin who could would be able to give themselves any role, or a colleague's name.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import serializers

from governance.errors import Forbidden, Invalid
from governance.permissions import Role
from memsteward.config.environment import SetupError
from memsteward.config.provision_file import read_toml
from memsteward.web.strict import Boolean, List, Object, OneOrMore, String, validated


@dataclass(frozen=True, kw_only=True)
class Provider:
    tenant: str
    name: str
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the groups that give each role
    groups_claim: str = "groups"
    scopes: Sequence[str] = ("openid", "email", "profile")
    domains: Sequence[str] = ()
    trust_email: bool = False
    gives_second_factor: bool = False
    only: bool = False

    @property
    def id(self) -> str:
        """One without roles is for the people remembered."""
        return self.tenant if self.roles else people_id(self.tenant)

    def roles_in(self, claims: Mapping[str, Any]) -> list[str]:
        groups = self.groups_in(claims)
        return [role for role, giving in self.roles.items() if any(group in giving for group in groups)]

    def groups_in(self, claims: Mapping[str, Any]) -> list[str]:
        """Refuse where the provider has not said, since taking that for "none" would remove the person."""
        elsewhere = claims.get("_claim_names")
        has_more = claims.get("hasgroups") and self.groups_claim == "groups"
        if has_more or (isinstance(elsewhere, dict) and self.groups_claim in elsewhere):
            message = _(
                "You are in too many groups for %s to list them, so nothing was changed. Whoever manages it "
                "can send app roles, or only the groups that are assigned to this application."
            )
            raise Forbidden(message % self.name, code="too_many_groups")
        claimed = _claim(claims, self.groups_claim)
        if claimed is not None:
            # Zitadel gives an object, with the roles as its keys.
            listed = claimed if isinstance(claimed, list | dict) else [claimed]
            return [group for group in listed if isinstance(group, str)]
        message = _(
            "%(provider)s sent no “%(claim)s” claim, so nothing was changed. Either you are in no group, or "
            "it is not set up to send them. Ask whoever manages it."
        )
        raise Forbidden(message % {"provider": self.name, "claim": self.groups_claim}, code="no_groups")

    def email_in(self, claims: Mapping[str, Any]) -> str | None:
        email, verified = claims.get("email"), claims.get("email_verified", self.trust_email)
        if not isinstance(email, str) or verified not in (True, "true"):
            return None
        domains = {domain.lower() for domain in self.domains}
        return email if not domains or email.rpartition("@")[2].lower() in domains else None


def _claim(claims: Any, name: str) -> Any:
    """A dot goes into an object, unless a claim has the whole name, as one that is named by a URL does."""
    if not isinstance(claims, Mapping):
        return None
    if name in claims:
        return claims[name]
    outer = (key for key in claims if name.startswith(f"{key}."))
    inner = (_claim(claims[key], name.removeprefix(f"{key}.")) for key in outer)
    return next((each for each in inner if each is not None), None)


class _Roles(Object):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return {role: OneOrMore(String(), required=False) for role in Role.values}


class _PeoplesProvider(Object):
    tenant = serializers.SlugField()
    name = String()
    issuer = String()
    client_id = String()
    client_secret = String()
    scopes = List(String(), required=False)
    domains = OneOrMore(String(), required=False)
    trust_email = Boolean(required=False)
    groups_claim = String(required=False)

    def validate_issuer(self, issuer: str) -> str:
        # The ID token is trusted because it comes straight from the issuer, so that has to be over TLS.
        try:
            url = urlsplit(issuer)
        except ValueError:
            url = urlsplit("")
        on_loopback = url.scheme == "http" and url.hostname in {"localhost", "127.0.0.1", "::1"}
        if not (on_loopback or (url.scheme == "https" and url.hostname)):
            raise serializers.ValidationError("Use an https address.")
        return issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")


class _Provider(_PeoplesProvider):
    roles = _Roles()
    gives_second_factor = Boolean(required=False)
    only = Boolean(required=False)

    def validate_roles(self, roles: dict[str, list[str]]) -> dict[str, list[str]]:
        if not any(roles.values()):
            raise serializers.ValidationError("Name the groups of at least one role.")
        return roles


class _File(Object):
    providers = List(_Provider(), default=list)
    portal_providers = List(_PeoplesProvider(), default=list)


def configured() -> Mapping[str, Provider]:
    """Return the staff's providers, by their tenants' slugs."""
    return {key: provider for key, provider in everyones().items() if provider.roles}


def for_people() -> Mapping[str, Provider]:
    return {key: provider for key, provider in everyones().items() if not provider.roles}


def everyones() -> Mapping[str, Provider]:
    return _read(settings.OIDC_FILE) if settings.OIDC_FILE else {}


def people_id(tenant: str) -> str:
    return f"{tenant}.portal"  # no slug has a dot


@cache
def _read(path: str) -> dict[str, Provider]:
    try:
        tables = validated(_File, read_toml(Path(path)))
    except Invalid as fault:
        raise SetupError(f"MEMSTEWARD_OIDC_FILE names {path}. {fault.field}: {fault.message}") from None
    listed = [Provider(**entry) for entry in (*tables["providers"], *tables["portal_providers"])]
    by_tenant = {provider.id: provider for provider in listed}
    if len(by_tenant) < len(listed):
        raise SetupError(f"MEMSTEWARD_OIDC_FILE names {path}, which gives one tenant two providers.")
    return by_tenant
