"""Who counts as someone else, where a thing needs two people."""

import re

from django.utils.translation import gettext as _

from governance.actors import StaffActor
from governance.errors import Forbidden
from governance.models import Staff
from governance.models.staff import Appointment


def is_same_person(staff: Staff, email: str, other: Appointment) -> bool:
    """Two posts are one person's if they share a mailbox, or were ever linked to the same subject."""
    return _mailbox(staff.user.email) == _mailbox(email) or not _subjects(staff).isdisjoint(_subjects(other))


def is_someone_else(actor: StaffActor, asker: Staff) -> bool:
    own = Staff.objects.select_related("user").get(id=actor.id)
    return not is_same_person(own, asker.user.email, asker)


def require_someone_else(actor: StaffActor, asker: Staff) -> None:
    if not is_someone_else(actor, asker):
        raise Forbidden(_("You asked for this, so someone else has to decide."), code="own_request")


def _mailbox(email: str) -> str:
    return re.sub(r"\+[^@]*(?=@)", "", email)


def _subjects(post: Appointment) -> set[object]:
    return {post.subject_id, *getattr(post, "former_subject_ids", ())} - {None}
