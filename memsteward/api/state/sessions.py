from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django import forms
from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, OnRetry, endpoint
from memsteward.api.state import session_shapes as shapes
from memsteward.api.state.fields import UNMASKED, given
from memsteward.web.filters import SessionFilter
from workflows.models.sessions import Session
from workflows.state.sessions import access, clearing, opening, reading, turns, values

_READ, _WRITE = [Permission.STATE_READ], [Permission.STATE_WRITE]
_OR_STAFF = [*_READ, Permission.AUDIT_READ]
_MAX_BODY = turns.MAX_ITEM_BYTES + turns.MAX_TURN_BYTES


def _described(view: ApiView, sessions: Sequence[Session]) -> Any:
    """Staff get no names, which an agent may have made from content."""
    context = UNMASKED if view.actor.can(*_READ, *_WRITE) else {"mask": lambda name: None}
    return shapes.SessionSerializer(sessions, many=True, context=context).data


def _masked(view: ApiView, session_id: UUID) -> dict[str, Any]:
    return {"mask": reading.mask_for(view.actor, access.access_session(view.actor, session_id))}


def _one(view: ApiView, session_id: UUID) -> Any:
    return _described(view, [access.access_session(view.actor, session_id)])[0]


def _turns_at(view: ApiView, positions: list[int]) -> Any:
    rows = access.turns_at(access.readable_session(view.actor, view.kwargs["id"]), positions)
    return shapes.TurnsSerializer({"turns": rows}, context=UNMASKED).data


_SESSION = OnRetry(lambda data: data["id"], _one)
_TURNS = OnRetry(lambda data: [turn["position"] for turn in data["turns"]], _turns_at)
_TURN = OnRetry(
    lambda data: data["position"],
    lambda view, position: next(iter(_turns_at(view, [position])["turns"]), {"position": position}),
)


class Sessions(ApiView):
    @endpoint(
        "List sessions",
        needs=_OR_STAFF,
        filters=SessionFilter,
        query={"subject": forms.CharField(required=False), "name": forms.CharField(required=False)},
        lists=shapes.SessionSerializer,
    )
    def get(self, call: Call) -> Response:
        """An agent's own, until they expire."""
        sessions = opening.find_sessions(self.actor, call.query.get("subject"), call.query.get("name"))
        return call.query.page(sessions, lambda rows: _described(self, rows))

    @endpoint(
        "Open a session",
        needs=_WRITE,
        body=shapes.NewSession,
        replies={200: shapes.SessionSerializer, 201: shapes.SessionSerializer},
        retry=_SESSION,
    )
    def post(self, call: Call) -> Response:
        """200 with the session that has this name already, if it has neither ended nor expired."""
        session, is_new = opening.open_session(self.agent, opening.Opening(**call.body))
        return Response(_described(self, [session])[0], 201 if is_new else 200)


class OneSession(ApiView):
    @endpoint("Read a session", needs=_OR_STAFF, replies={200: shapes.SessionSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(_one(self, id))

    @endpoint("Clear a session", needs=_WRITE, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        """Deletes it with its turns, values and summary. Its name is free again."""
        clearing.clear_session(self.actor, id)
        return Response(status=204)


class EndSession(ApiView):
    @endpoint(
        "End a session",
        needs=_WRITE,
        body=shapes.Ending,
        replies={200: shapes.SessionSerializer},
        retry=_SESSION,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """It takes no more turns, and can be read until it expires."""
        return Response(_described(self, [opening.end_session(self.agent, id, **call.body)])[0])


class Turns(ApiView):
    @endpoint("List a session’s turns", needs=_OR_STAFF, lists=shapes.TurnSerializer)
    def get(self, call: Call, id: UUID) -> Response:
        """Oldest first. Staff need a grant."""
        context = _masked(self, id)
        return call.query.page(
            reading.read_turns(self.actor, id),
            lambda rows: shapes.TurnSerializer(rows, many=True, context=context).data,
            order="created_at",
        )

    @endpoint(
        "Add a turn",
        needs=_WRITE,
        body=shapes.TurnToAdd,
        replies={201: shapes.TurnSerializer},
        retry=_TURN,
        max_bytes=_MAX_BODY,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """Secrets are redacted, and a long output is trimmed."""
        (turn,) = turns.append_turns(self.actor, id, [turns.NewTurn(**given(call.body))])
        return Response(shapes.TurnSerializer(turn, context=UNMASKED).data, 201)


class TurnBatch(ApiView):
    @endpoint(
        "Add several turns",
        needs=_WRITE,
        body=shapes.TurnsToAdd,
        replies={201: shapes.TurnsSerializer},
        retry=_TURNS,
        max_bytes=_MAX_BODY,
    )
    def post(self, call: Call, id: UUID) -> Response:
        """All of them, with nothing in between, or none."""
        added = turns.append_turns(self.actor, id, [turns.NewTurn(**given(t)) for t in call.body["turns"]])
        return Response(shapes.TurnsSerializer({"turns": added}, context=UNMASKED).data, 201)


class PopTurn(ApiView):
    @endpoint(
        "Remove the latest turn",
        needs=_WRITE,
        replies={200: shapes.PoppedSerializer},
        retry=OnRetry(lambda data: None, lambda view, kept: {"turn": None}),
    )
    def post(self, call: Call, id: UUID) -> Response:
        """Needs `state:read` too. `turn` is null if there was none, and in a replay: it is gone by then."""
        self.actor.require(Permission.STATE_READ)
        return Response(
            shapes.PoppedSerializer({"turn": clearing.pop_turn(self.actor, id)}, context=UNMASKED).data
        )


class OneTurn(ApiView):
    @endpoint("Read a turn, untrimmed", needs=_READ, replies={200: shapes.TurnSerializer})
    def get(self, call: Call, id: UUID, position: int) -> Response:
        return Response(
            shapes.TurnSerializer(reading.read_turn(self.actor, id, position), context=UNMASKED).data
        )


class SessionHistory(ApiView):
    @endpoint(
        "Read a session’s history",
        needs=_READ,
        query={
            "strategy": forms.ChoiceField(
                required=False,
                choices=[(each.value, each.value) for each in reading.Strategy],
                help_text="By default, full; or window, if `last` is given",
            ),
            "last": forms.IntegerField(
                required=False, min_value=1, max_value=turns.MAX_TURNS, help_text="By default, 10"
            ),
        },
        replies={200: shapes.HistorySerializer},
    )
    def get(self, call: Call, id: UUID) -> Response:
        """Oldest first: all turns, the `last` ones, or those with a summary of the rest."""
        last = call.query.get("last")
        strategy = call.query.get("strategy") or ("window" if last else "full")
        history = reading.read_history(self.actor, id, strategy, last or reading.WINDOW)
        return Response(shapes.HistorySerializer(history, context=UNMASKED).data)


class Values(ApiView):
    @endpoint("Read a session’s values", needs=_OR_STAFF, replies={200: shapes.ValuesSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """Staff need a grant."""
        mask = _masked(self, id)["mask"]
        # A name can give away what its value is, so the two are shown or left out together.
        rows = [each for each in reading.read_values(self.actor, id) if mask({each.name: each.value})]
        return Response(shapes.ValuesSerializer({"values": rows}, context=UNMASKED).data)

    @endpoint(
        "Set a session value", needs=_WRITE, body=shapes.ValueToSet, replies={200: shapes.ValueSerializer}
    )
    def put(self, call: Call, id: UUID) -> Response:
        """In a context, it outranks memory."""
        return Response(
            shapes.ValueSerializer(values.set_value(self.actor, id, **call.body), context=UNMASKED).data
        )

    @endpoint("Remove a session value", needs=_WRITE, query={"name": forms.CharField()}, replies={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        values.remove_value(self.actor, id, call.query.get("name"))
        return Response(status=204)
