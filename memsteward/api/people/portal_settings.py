from rest_framework import serializers
from rest_framework.response import Response

from governance.models import PortalSettings
from governance.permissions import READ_SETUP, WRITE_SETUP
from governance.portal import settings
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.strict import Boolean, List, Object, String


class PortalSettingsChange(Object):
    logo = String(required=False, allow_blank=True, help_text="A data URL of a PNG, JPEG, WebP or SVG image")
    accent = String(required=False, allow_blank=True, help_text="Such as #0e6b62. It is shaded for contrast")
    imprint_url = String(required=False, allow_blank=True)
    privacy_url = String(required=False, allow_blank=True)
    home_url = String(required=False, allow_blank=True, help_text="The way back, without a `return_url`")
    return_origins = List(String(), required=False, help_text="To which a link’s `return_url` may lead")
    frame_origins = List(String(), required=False, help_text="Whose pages may show the portal in a frame")
    public_entry = Boolean(required=False, help_text="Opens /privacy/TENANT")


class PortalSettingsSerializer(serializers.ModelSerializer[PortalSettings]):
    class Meta:
        model = PortalSettings
        exclude = ["id", "tenant", "created_at"]


class Settings(ApiView):
    @endpoint("Read the portal’s settings", needs=READ_SETUP, replies={200: PortalSettingsSerializer})
    def get(self, call: Call) -> Response:
        return Response(PortalSettingsSerializer(settings.current()).data)

    @endpoint(
        "Change the portal’s settings",
        needs=WRITE_SETUP,
        body=PortalSettingsChange,
        replies={200: PortalSettingsSerializer},
    )
    def patch(self, call: Call) -> Response:
        return Response(PortalSettingsSerializer(settings.change(self.actor, **call.body)).data)
