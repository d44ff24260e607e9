"""The pages that show, check and hand out the sealed log."""

import json
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from governance import policy
from governance.errors import NotFound
from governance.grants import trail
from governance.permissions import Permission
from governance.vault.keys import signer
from memsteward.console.core.frame import StaffRequest, render_confirmation, staff_page
from memsteward.web.downloads import download, export_download, filename, pack_download
from memsteward.web.filters import EventFilter
from memsteward.web.pages import FORM, POST
from workflows.compliance.packs import Matter
from workflows.evidence import proving, restarts, verification
from workflows.evidence.exports import Format
from workflows.evidence.status import status_of
from workflows.exchange.webhooks.setup import witnesses

_TEXT = "text/plain; charset=utf-8"


@staff_page(Permission.AUDIT_READ)
def integrity(request: StaffRequest) -> HttpResponse:
    actor = request.actor
    context = {
        "status": status_of(actor),
        "key": signer(actor.tenant_id).verifier,
        "history": verification.visible_verifications(actor)[:5],
        "witnesses": witnesses(),
        "days": policy.active().rules.audit_days,
        "may_acknowledge": actor.can(*restarts.MAY_ACKNOWLEDGE),
    }
    return render(request, "console/evidence/integrity.html", context)


@staff_page(Permission.AUDIT_READ, POST)
def verify(request: StaffRequest) -> HttpResponse:
    verification.ask_for_verification(request.actor)
    return redirect("console:integrity")


@staff_page(Permission.AUDIT_READ, FORM)
def acknowledge(request: StaffRequest, number: int) -> HttpResponse:
    request.actor.require(*restarts.MAY_ACKNOWLEDGE)
    if request.method == "POST":
        restarts.acknowledge_loss(request.actor, number)
        verification.ask_for_verification(request.actor)
        messages.success(
            request, _("Acknowledged. A new verification is queued, and its result will show here.")
        )
        return redirect("console:integrity")
    restarts.unexplained(request.actor, number)
    consequence = _(
        "Do this only if you know why, as when an operator has restored it with Postgres’s own tools. "
        "It is recorded under your name. Verification then passes, and goes on saying what was lost."
    )
    return render_confirmation(
        request, _("Acknowledge that the database was turned back?"), consequence, _("Acknowledge")
    )


@staff_page(Permission.AUDIT_READ)
def key(request: StaffRequest) -> StreamingHttpResponse:
    return download("key.txt", _TEXT, [f"{signer(request.actor.tenant_id).verifier}\n".encode()])


@staff_page(Permission.AUDIT_READ)
def checkpoint(request: StaffRequest) -> StreamingHttpResponse:
    seal = proving.latest(request.actor.tenant_id, request.GET.get("origin")).seal
    return download(
        f"{filename(request.actor, 'checkpoint')}-{seal.size}.txt", _TEXT, [seal.checkpoint.encode()]
    )


@staff_page(Permission.AUDIT_READ)
def proof(request: StaffRequest, event_id: UUID) -> StreamingHttpResponse:
    document = proving.inclusion(request.actor.tenant_id, event_id).as_json()
    return download(f"proof-{event_id}.json", "application/json", [json.dumps(document, indent=2).encode()])


@staff_page(Permission.AUDIT_READ)
def export(request: StaffRequest, form: str) -> StreamingHttpResponse:
    if form not in Format.values:
        raise NotFound
    chosen = EventFilter(request.GET, trail.visible_events(request.actor))
    return export_download(request.actor, Format(form), chosen)


@staff_page(Permission.AUDIT_READ)
def pack(request: StaffRequest, matter: str, id: UUID) -> StreamingHttpResponse:
    if matter not in Matter.values:
        raise NotFound
    return pack_download(request.actor, Matter(matter), id)


urlpatterns = [
    path("audit/integrity", integrity, name="integrity"),
    path("audit/integrity/verify", verify, name="verify_log"),
    path("audit/integrity/<int:number>/acknowledge", acknowledge, name="acknowledge_loss"),
    path("audit/key", key, name="audit_key"),
    path("audit/checkpoint", checkpoint, name="checkpoint"),
    path("audit/<uuid:event_id>/proof", proof, name="event_proof"),
    path("audit/export/<slug:form>", export, name="audit_export"),
    path("audit/pack/<slug:matter>/<uuid:id>", pack, name="evidence_pack"),
]
