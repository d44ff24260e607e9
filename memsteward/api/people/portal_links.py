from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from governance.auth.portal_links import create_portal_link
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.web import links
from memsteward.web.strict import Id, Object, String


class PortalLinkRequest(Object):
    subject = String()
    trace_id = Id(required=False, help_text="Opens on “Why this answer” for that recall")


class PortalLinkSerializer(serializers.Serializer[Any]):
    url = serializers.URLField()
    expires_at = serializers.DateTimeField()


class PortalLinks(ApiView):
    @endpoint(
        "Make a portal link",
        needs=[Permission.PORTAL_LINK],
        body=PortalLinkRequest,
        replies={201: PortalLinkSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """Send your signed-in user to it. It works once, within ten minutes."""
        link = create_portal_link(self.actor, call.body["subject"], trace_id=call.body.get("trace_id"))
        data = {"url": links.absolute("portal:link", link.token), "expires_at": link.expires_at}
        return Response(PortalLinkSerializer(data).data, 201)
