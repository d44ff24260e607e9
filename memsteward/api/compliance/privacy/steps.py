"""What can be done to a request. Each passes its body to one action, and replies with the request."""

from collections.abc import Callable, Sequence
from uuid import UUID

from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.compliance.privacy.shapes import READ_AGAIN, Day, PrivacyRequestSerializer, in_full
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.strict import Boolean, Choice, Integer, List, Object, String
from workflows.compliance.privacy import answers, approval, candidates, gathering, handling, letters
from workflows.compliance.requests import restriction
from workflows.compliance.requests.access import FILE
from workflows.models.privacy import PrivacyRequest


class RequestApproval(Object):
    names = List(String(), required=False, help_text="For access: other names of the person to search for")


class RequestDay(Object):
    on = Day(required=False, help_text="By default, today")


class IdentityCheck(RequestDay):
    method = String(help_text="How it was checked; copy no id numbers here")
    confirmed = Boolean(required=False, help_text="By default, true")


class RequestQuestion(Object):
    question = String()


class RequestAnswer(Object):
    answer = String()


class RequestClarification(RequestAnswer, RequestDay):
    pass


class RequestReason(Object):
    reason = String(help_text="The person reads this")


class ProofWanted(RequestDay):
    reason = String(help_text="What you need, and why. The person reads this")


class RequestRefusal(RequestReason):
    ground = Choice(PrivacyRequest.Ground.values)


class RequestCancellation(Object):
    reason = String(required=False, allow_blank=True)


class RestrictionLifting(RequestReason):
    days = Integer(required=False, help_text=f"Of notice; by default, {restriction.NOTICE_DAYS}")


class RequestNote(Object):
    note = String()


def _step(
    summary: str,
    act: Callable[..., PrivacyRequest],
    body: type[Object] | None = None,
    needs: Sequence[Permission] = (Permission.REQUESTS_WRITE,),
) -> type[ApiView]:
    class Step(ApiView):
        @endpoint(summary, needs=needs, body=body, replies={200: PrivacyRequestSerializer}, retry=READ_AGAIN)
        def post(self, call: Call, id: UUID) -> Response:
            act(self.actor, id, **call.body)
            return Response(in_full(self, id))

    return Step


ROUTES = {
    "approve": _step("Approve a privacy request, which starts it", approval.approve, RequestApproval),
    "dismiss-candidates": _step("Dismiss every undecided candidate", candidates.dismiss_rest),
    "acknowledge": _step("Record that a request was acknowledged", handling.acknowledge, RequestDay),
    "ask-for-proof": _step(
        "Record that proof of identity was asked for", handling.ask_for_proof, ProofWanted
    ),
    "identity": _step("Record an identity check", handling.check_identity, IdentityCheck),
    "ask": _step("Ask the person to clarify", handling.ask_to_clarify, RequestQuestion),
    "clarify": _step("Pass on the person’s clarification", handling.clarify, RequestClarification, FILE),
    "extend": _step("Extend a request’s deadline", handling.extend, RequestReason),
    "notes": _step("Add a note for staff to a request", handling.add_note, RequestNote),
    "release": _step("Make the package, once its mentions are decided", gathering.release),
    "complete": _step("Complete a correction", answers.finish_correction, RequestAnswer),
    "lift": _step("Give notice that a restriction ends", restriction.give_notice, RestrictionLifting),
    "send-again": _step("Email the present letter again", letters.send_again),
    "sent-by-hand": _step("Record that the present letter was sent by hand", letters.mark_sent),
    "refuse": _step("Refuse a privacy request", answers.refuse, RequestRefusal),
    "cancel": _step("Cancel a privacy request", answers.cancel, RequestCancellation, FILE),
}
