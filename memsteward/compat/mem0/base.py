"""The API's checks, in Mem0's manner: `Authorization: Token KEY`, and errors as plain JSON with `detail`."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actors import Actor, AgentActor
from governance.auth.authentication import actor_for_key
from governance.errors import Forbidden, NotFound
from governance.permissions import Permission
from memories.writing.outcomes import Admission
from memsteward.api.core.base import ApiView, BearerKey
from memsteward.api.core.parsing import read_json
from memsteward.api.core.query import Query, QuerySpec
from memsteward.web.errors import PROBLEM_JSON, problem
from memsteward.web.strict import Object, validated


class TokenKey(BearerKey):
    def authenticate(self, request: Request) -> tuple[Actor, str]:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() in {"token", "bearer"} and (actor := actor_for_key(secret.strip())):
            return actor, secret.strip()
        detail = _("Send an agent’s Memsteward key, as Authorization: Token KEY. This one is not valid.")
        raise exceptions.AuthenticationFailed(detail, "invalid_key")


class Mem0View(ApiView):
    authentication_classes = [TokenKey]
    schema = None

    def needs(self, permission: Permission) -> AgentActor:
        self.agent.require(permission)
        return self.agent

    def read(self, body: type[Object] = Object, /, **query: Any) -> dict[str, Any]:
        """Return the body's fields and the query's parameters. Any other is refused."""
        parameters = Query(self.request._request, self.actor, QuerySpec(query, None, None))
        given = {name: parameters.get(name) for name in query if parameters.get(name) is not None}
        return validated(body, read_json(self.request._request)) | given

    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        # Mem0's client reads a 403 as a bad key, which is right only where the key is at fault.
        if isinstance(exc, Forbidden) and exc.code not in {"permission_missing", "forbidden"}:
            return Response(problem(422, exc.code, exc.message), 422)
        return response

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        if response.content_type == PROBLEM_JSON:
            response.content_type = None  # the client finds `detail` only in application/json
        return super().finalize_response(request, response, *args, **kwargs)


class Unsupported(Mem0View):
    def get(self, request: Request, **path: str) -> Response:
        detail = _(
            "Memsteward does not support this call of Mem0’s. It supports add, search, get, get_all, update, "
            "delete, delete_all, history, users, delete_users, batch_update, batch_delete and feedback."
        )
        return Response(problem(422, "unsupported", detail), 422)

    post = put = patch = delete = get


class Outdated(Mem0View):
    def get(self, request: Request, **path: str) -> Response:
        detail = _(
            "This route is one of Mem0’s older clients. Use mem0ai 2.0 or later for Python, or 3.0 or later "
            "for TypeScript, which add, search and list under /v3/memories/."
        )
        return Response(problem(422, "outdated_client", detail), 422)

    post = get


def memory_id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise NotFound from None


def explained(admission: Admission) -> str:
    return " ".join(reason.message for reason in admission.reasons)


def refused(detail: str, admissions: Iterable[Admission], **more: Any) -> Response:
    reasons = [{"code": why.code, "message": why.message} for each in admissions for why in each.reasons]
    return Response(problem(422, "rejected", detail, reasons=reasons, **more), 422)
