"""Declares an endpoint once, for both the checks on a request and the OpenAPI schema."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial, wraps
from typing import IO, Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext as _
from django_filters import FilterSet
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actors import Actor
from governance.db.idempotency import Attempt
from governance.errors import Invalid
from governance.permissions import Permission
from memsteward.api.core import files
from memsteward.api.core.base import CORRELATION_HEADER, ApiView
from memsteward.api.core.parsing import read_json
from memsteward.api.core.query import PAGING, Query, QuerySpec, parameters
from memsteward.web.errors import PROBLEM_JSON
from memsteward.web.strict import Object, validated

Shape = type[serializers.Serializer[Any]]
Handler = Callable[..., Any]

MAX_IDEMPOTENCY_KEY = 255


@dataclass(frozen=True)
class OnRetry:
    """How a POST's reply is kept for a retry, and how it is rebuilt from what was kept."""

    keep: Callable[[Any], Any]
    rebuild: Callable[[ApiView, Any], Any]


# Only for replies that hold no content.
VERBATIM = OnRetry(keep=lambda data: data, rebuild=lambda view, kept: kept)


# For a POST that changes nothing, which a retry can simply run again.
NO_EFFECT = OnRetry(keep=lambda data: None, rebuild=lambda view, kept: None)


@dataclass(frozen=True)
class Call:
    body: dict[str, Any]
    query: Query
    file: IO[bytes] | None = None


class Fault(serializers.Serializer[Any]):
    field = serializers.CharField()
    code = serializers.CharField()
    message = serializers.CharField()


class Problem(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Stable; match on this")
    detail = serializers.CharField()
    errors = Fault(many=True, required=False)  # type: ignore[assignment]


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        """Name it for its route, as in postReviewsByIdApprove: no two routes can collide."""
        steps = self.path.removeprefix("/api/v1/").replace("{", "by/").replace("}", "")
        return self.method.lower() + "".join(word.title() for word in re.split(r"\W|_", steps))


def endpoint(
    summary: str,
    *,
    needs: Sequence[Permission],
    body: type[Object] | None = None,
    takes_file: bool = False,
    query: Mapping[str, forms.Field] | None = None,
    filters: type[FilterSet] | None = None,
    lists: Shape | None = None,
    replies: Mapping[int | tuple[int, str], Any] | None = None,
    retry: OnRetry | None = None,
    max_bytes: int | None = None,
    granted: Callable[[Actor, UUID], Actor] | None = None,
) -> Callable[[Handler], Handler]:
    """Wrap a view's method, which then takes a `Call` in place of the request.

    `needs` is checked before the body is read; any one of its permissions will do. Before that, `granted`
    adds what a staff member's grant of access gives them over the path's `id`.
    """
    filter_fields = {name: each.field for name, each in filters.base_filters.items()} if filters else {}
    fields = {**(query or {}), **filter_fields, **(PAGING if lists else {})}

    def decorate(handler: Handler) -> Handler:
        if (handler.__name__ == "post") != (retry is not None):
            raise TypeError("Every POST, and only a POST, says how a retry is answered.")

        @wraps(handler)
        def handle(view: ApiView, request: Request, **path: Any) -> Any:
            if granted:
                view.actor = granted(view.actor, path["id"])
            view.actor.require(*needs)
            checked = Query(request._request, view.actor, QuerySpec(fields, filters, lists))
            if takes_file and retry:
                with files.read_file(request._request) as file:
                    run = partial(handler, view, Call({}, checked, file), **path)
                    return _once(view, request, files.fingerprint(file), run, retry)
            data = read_json(request._request, max_bytes)
            run = partial(handler, view, Call(validated(body or Object, data), checked), **path)
            return _once(view, request, data, run, retry) if retry else run()

        headers = [CORRELATION_HEADER, *(["Idempotency-Key"] if retry else [])]
        needed = " or ".join(f"`{name}`" for name in needs)
        describe = extend_schema(
            summary=summary,
            description=f"{handler.__doc__ or ''}\n\nNeeds {needed}.".strip(),
            request=files.FILE_SCHEMA if takes_file else body,
            parameters=[
                *parameters(fields),
                *(OpenApiParameter(name, location="header") for name in headers),
            ],
            responses={
                **({200: _page_shape(lists)} if lists else {}),
                **(replies or {}),
                ("4XX", PROBLEM_JSON): OpenApiResponse(Problem, "Refused; `code` says why"),
            },
        )
        return describe(handle)

    return decorate


def _once(
    view: ApiView, request: Request, data: Any, run: Callable[[], Response], retry: OnRetry
) -> Response:
    key = request.headers.get("Idempotency-Key")
    if key is None or retry is NO_EFFECT:
        return run()
    if not 0 < len(key) <= MAX_IDEMPOTENCY_KEY:
        raise Invalid("Idempotency-Key", _("Use 1 to %d characters.") % MAX_IDEMPOTENCY_KEY)
    attempt = Attempt(str(request.auth), key, f"{request.get_full_path()} {json.dumps(data, sort_keys=True)}")
    if earlier := attempt.earlier_reply():
        rebuilt = retry.rebuild(view, earlier["kept"])
        return Response(rebuilt, earlier["status"], headers={"Idempotent-Replay": "true"})
    response = run()
    if response.status_code < 400:
        attempt.save({"status": response.status_code, "kept": retry.keep(response.data)})
    return response


@cache
def _page_shape(item: Shape) -> serializers.Serializer[Any]:
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(item.__name__.removesuffix("Serializer") + "Page", fields)
