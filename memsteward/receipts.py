"""An erasure's receipt as a file, for the API, the console and the portal alike."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from governance.errors import Conflict
from workflows.erasure import progress
from workflows.models.privacy import PrivacyRequest


def receipt_download(request: PrivacyRequest) -> HttpResponse:
    standing = progress.standing_of(request.id)
    if standing is None or not standing.erasure.receipt:
        raise Conflict(
            _("There is no receipt yet. It is signed once the erasure has run."), code="no_receipt"
        )
    disposition = content_disposition_header(True, f"erasure-receipt-{request.number}.txt") or ""
    return HttpResponse(
        standing.erasure.receipt,
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
