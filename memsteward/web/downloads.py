from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.db import streaming
from governance.errors import Conflict, Invalid
from governance.tenancy import current_tenant_id
from governance.tenants import tenant_of
from memsteward.web.filters import EventFilter
from workflows.compliance import packs
from workflows.compliance.erasure import progress
from workflows.compliance.privacy.packages.downloads import Download
from workflows.evidence import exports
from workflows.models.privacy import PrivacyRequest


def download(filename: str, content_type: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    """The chunks are made as they are sent, inside the present tenant."""
    response = StreamingHttpResponse(streaming.inside(current_tenant_id(), chunks), content_type=content_type)
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response


def csv_download(name: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    return download(f"{name}.csv", "text/csv; charset=utf-8", chunks)


def export_download(
    actor: Actor, form: exports.Format, chosen: EventFilter, more: Mapping[str, Any] | None = None
) -> StreamingHttpResponse:
    # A filter that cannot be read would otherwise be left out, and everything exported.
    for name, errors in chosen.form.errors.items():
        raise Invalid(name, errors[0])
    chunks = exports.export(actor, form, chosen.qs, {**chosen.form.cleaned_data, **(more or {})})
    return download(f"{filename(actor, 'audit')}.{form.extension}", form.content_type, chunks)


def pack_download(actor: Actor, matter: packs.Matter, matter_id: UUID) -> StreamingHttpResponse:
    name = filename(actor, f"evidence-{matter}-{matter_id.hex[:8]}")
    return download(f"{name}.zip", "application/zip", packs.make_pack(actor, matter, matter_id))


def package_download(ready: Download) -> StreamingHttpResponse:
    package = ready.package
    response = download(
        package.file_name, "application/zip" if package.is_archive else "application/json", ready.parts
    )
    # With the length known, a download that breaks off is seen to have failed.
    response["Content-Length"] = package.size
    response["Cache-Control"] = "no-store"
    return response


def filename(actor: Actor, what: str) -> str:
    return f"{tenant_of(actor).slug}-{what}-{timezone.localdate().isoformat()}"


def receipt_download(request: PrivacyRequest) -> HttpResponse:
    state = progress.status_of(request.id)
    if state is None or not state.erasure.receipt:
        raise Conflict(
            _("There is no receipt yet. It is signed once the erasure has run."), code="no_receipt"
        )
    disposition = content_disposition_header(True, f"erasure-receipt-{request.number}.txt") or ""
    return HttpResponse(
        state.erasure.receipt,
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
