from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.response import Response

from governance.auth.portal_links import create_portal_link
from governance.permissions import Permission
from governance.portal import settings
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.web import links
from memsteward.web.strict import Id, Object, String


class PortalLinkRequest(Object):
    subject = String()
    trace_id = Id(required=False, help_text="Opens on “Why this answer” for that recall")
    locale = String(required=False, max_length=35, help_text="Such as de. By default, the browser’s language")
    return_url = String(required=False, help_text="The way back. Its origin has to be among `return_origins`")

    def validate_return_url(self, url: str) -> str:
        if not settings.may_return_to(settings.current(), url):
            raise serializers.ValidationError(_("Its origin is not among the portal’s `return_origins`."))
        return url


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
        link = create_portal_link(self.actor, call.body.pop("subject"), **call.body)
        data = {"url": links.absolute("portal:link", link.token), "expires_at": link.expires_at}
        return Response(PortalLinkSerializer(data).data, 201)
