"""The downloads of the audit log, which pages and the API share."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from django.utils import timezone

from governance.actors import Actor
from governance.errors import Invalid
from governance.tenants import tenant_of
from memsteward.downloads import download
from memsteward.filters import EventFilter
from workflows.evidence import exports, packs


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


def filename(actor: Actor, what: str) -> str:
    return f"{tenant_of(actor).slug}-{what}-{timezone.localdate().isoformat()}"
