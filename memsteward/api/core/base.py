"""What every API view does: check the key, enter its tenant, and turn refusals into problem documents."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from psycopg.errors import ForeignKeyViolation
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.permissions import BasePermission
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from audit.log import TOKEN
from governance import actors
from governance.actors import Actor, AgentActor, StaffActor
from governance.auth.authentication import actor_for_key
from governance.errors import Conflict, Forbidden, Invalid, Merged, Refusal
from governance.events import record_refusal
from governance.tenancy import in_tenant
from memories import screening
from memsteward.api.core.parsing import UnreadableBody, can_be_read_again
from memsteward.api.core.throttling import PerKey
from memsteward.web.errors import PROBLEM_JSON, problem, refused, status_of

CORRELATION_HEADER = "X-Correlation-ID"


class BearerKey(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Actor, str]:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise exceptions.NotAuthenticated(_("Send the header Authorization: Bearer KEY."))
        if actor := actor_for_key(secret.strip()):
            return actor, secret.strip()
        detail = _(
            "The key is unknown, expired, revoked or not yet approved, "
            "or its holder is switched off or removed."
        )
        raise exceptions.AuthenticationFailed(detail, "invalid_key")


class BearerKeyScheme(OpenApiAuthenticationExtension):
    target_class = BearerKey
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer"}


class AlwaysJson(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class ApiView(APIView):
    authentication_classes = [BearerKey]
    permission_classes: list[type[BasePermission]] = []  # each endpoint names what it needs
    throttle_classes = [PerKey]
    parser_classes = [JSONParser]  # for the schema; `parsing` reads the body
    renderer_classes = [JSONRenderer]
    content_negotiation_class = AlwaysJson
    metadata_class = None

    actor: Actor

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """A call whose person is merged away under it is rolled back, and finds the merged one next time."""
        for _attempt in range(2):
            try:
                with ExitStack() as self._scope:
                    return super().dispatch(request, *args, **kwargs)
            except (Merged, IntegrityError) as error:
                if not isinstance(error, Merged) and not isinstance(error.__cause__, ForeignKeyViolation):
                    raise
            if not can_be_read_again(request):
                break
        return refused(
            request, Conflict(_("What this was for changed meanwhile. Send it again."), code="retry")
        )

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.actor = request.user  # type: ignore[assignment]
        self._scope.enter_context(in_tenant(self.actor.tenant_id))
        self.correlate(request.headers.get(CORRELATION_HEADER))

    def correlate(self, correlation_id: str | None) -> None:
        if correlation_id is not None:
            if not TOKEN.fullmatch(correlation_id) or screening.find_secrets(correlation_id):
                message = _(
                    "Use up to 128 letters, digits and _ . : / -, and no secret: it is logged for good."
                )
                raise Invalid("correlation_id", message)
            self.actor = replace(self.actor, correlation_id=correlation_id)
        self.headers[CORRELATION_HEADER] = self.actor.correlation_id
        actors.correlation_id.set(self.actor.correlation_id)

    @property
    def agent(self) -> AgentActor:
        if not isinstance(self.actor, AgentActor):
            raise Forbidden(_("Only an agent’s key can do this."))
        return self.actor

    @property
    def staff(self) -> StaffActor:
        if not isinstance(self.actor, StaffActor):
            raise Forbidden(_("Only a staff key can do this."))
        return self.actor

    def handle_exception(self, exc: Exception) -> Response:
        # A failed action has undone its own work, or has marked the whole request to be rolled back.
        if isinstance(exc, Merged):
            raise exc
        if isinstance(exc, Forbidden):
            match = self.request.resolver_match
            record_refusal(self.actor, (match and match.url_name) or "api", exc)
        if isinstance(exc, Refusal):
            return problem_response(_describe(exc))
        if isinstance(exc, exceptions.Throttled):
            self.headers["Retry-After"] = str(exc.wait)  # type: ignore[attr-defined]
            detail = _("A key can make %d requests a minute.") % settings.RATE_LIMIT
            return problem_response(problem(429, "rate_limited", detail))
        if isinstance(exc, exceptions.APIException):
            if exc.status_code == 401:
                self.headers["WWW-Authenticate"] = "Bearer"
            return problem_response(problem(exc.status_code, str(exc.get_codes()), str(exc.detail)))
        raise exc


def problem_response(document: dict[str, Any]) -> Response:
    return Response(document, document["status"], content_type=PROBLEM_JSON)


def _describe(refusal: Refusal) -> dict[str, Any]:
    if not isinstance(refusal, Invalid):
        return problem(status_of(refusal), refusal.code, refusal.message)
    faults = [refusal, *refusal.others][:20]
    return problem(
        refusal.status if isinstance(refusal, UnreadableBody) else 400,
        refusal.code,
        " ".join(f"{fault.field}: {fault.message}" for fault in faults),
        errors=[{"field": fault.field, "code": fault.code, "message": fault.message} for fault in faults],
    )
