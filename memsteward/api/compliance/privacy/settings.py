from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.strict import Boolean, Choice, Integer, Object, String
from workflows.compliance.requests import settings
from workflows.models.privacy import Regime


class DeskSettingsShape(Object):
    regime = Choice(Regime.values, required=False, help_text="For requests that name none")
    calendar = String(required=False, allow_blank=True, help_text="Of public holidays, such as FR or GB-SCT")
    time_zone = String(required=False, help_text="In which days are counted")
    contact = String(required=False, allow_blank=True)
    complaint_route = String(required=False, allow_blank=True)
    transfers = String(
        required=False, allow_blank=True, help_text="To other countries, with their safeguards"
    )
    grace_hours = Integer(required=False, help_text="In which an erasure from the portal can be cancelled")
    erasure_waits_for_staff = Boolean(required=False, help_text="When it comes from the portal or an agent")
    second_officer = Boolean(required=False, help_text="Whether approving an erasure takes two")
    backup_days = Integer(required=False, help_text="How long you keep backups, for receipts")
    download_days = Integer(required=False)
    record_months = Integer(required=False, help_text="How long closed requests are kept")


class Settings(ApiView):
    @endpoint(
        "Read the settings for privacy requests",
        needs=[Permission.REQUESTS_READ],
        replies={200: DeskSettingsShape},
    )
    def get(self, call: Call) -> Response:
        return Response(DeskSettingsShape(settings.current()).data)

    @endpoint(
        "Change the settings for privacy requests",
        needs=[Permission.REQUESTS_WRITE],
        body=DeskSettingsShape,
        replies={200: DeskSettingsShape},
    )
    def patch(self, call: Call) -> Response:
        return Response(DeskSettingsShape(settings.change(self.actor, **call.body)).data)
