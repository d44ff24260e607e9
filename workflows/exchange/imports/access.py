"""Who may see an import, and who may see into its file."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.errors import Conflict, Forbidden, Invalid
from governance.models.base import found
from governance.permissions import Permission
from workflows.exchange.imports import custody
from workflows.exchange.imports.files.rows import Fault, Unreadable
from workflows.models.imports import Import


def visible_imports(actor: Actor) -> QuerySet[Import]:
    actor.require(Permission.JOBS_READ)
    return Import.objects.all()


def access_import(actor: Actor, import_id: UUID) -> Import:
    return found(visible_imports(actor).filter(id=import_id).first())


def locked_import(actor: Actor, import_id: UUID) -> Import:
    return found(visible_imports(actor).select_for_update(no_key=True).filter(id=import_id).first())


def may_look(actor: Actor, upload: Import) -> bool:
    """Only the uploader may see a file's rows, since they have the file anyway."""
    is_theirs = actor.can(Permission.IMPORTS_WRITE) and upload.uploaded_by_id == actor.id
    return is_theirs and upload.is_waiting and custody.is_readable(upload)


def fault_of(actor: Actor, upload: Import) -> Fault | None:
    """Tell the uploader why a job could not read their file."""
    is_theirs = upload.uploaded_by_id == actor.id and upload.status == Import.Status.UNREADABLE
    return Fault(**found(upload.reading)) if is_theirs and custody.is_readable(upload) else None


def waiting_import(actor: Actor, import_id: UUID) -> Import:
    """Lock an import before changing its status."""
    upload = locked_import(actor, import_id)
    if upload.uploaded_by_id != actor.id:
        message = _("Only whoever uploaded the file can do this.")
        raise Forbidden(message, code="not_your_upload", resource=("import", upload.id))
    if fault := fault_of(actor, upload):
        raise Conflict(fault.message, code=fault.code)
    if upload.is_working or upload.is_being_read:
        raise Conflict(_("It is under way. Wait for it, or cancel it."), code="import_under_way")
    if not may_look(actor, upload):
        raise Conflict(_("Its file has been removed. Upload it again."), code="import_ended")
    return upload


@contextmanager
def as_refusals() -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        raise Invalid(fault.option, fault.message, code=fault.code) from None
