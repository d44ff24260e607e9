"""The checks that need no database."""

from functools import partial

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from governance import disk
from memories.language import encoder_files
from workflows.health.findings import Check, Finding, Level


def check_disk() -> Finding:
    if not settings.LOCAL_STORAGE:
        summary = _("The data is on database servers, whose disks cannot be seen from here.")
        return Finding(Check.DISK, Level.UNKNOWN, summary, _("Watch their free space with your own tools."))
    room = disk.room(settings.LOCAL_STORAGE)
    sizes = {name: filesizeformat(size).replace("\xa0", " ") for name, size in vars(room).items()}
    detail = _("%(free)s of %(total)s free at %(folder)s.") % {**sizes, "folder": settings.LOCAL_STORAGE}
    found = partial(Finding, Check.DISK, detail=detail)
    fix = _("Free some space or enlarge the disk. Delete nothing in the data folder but logs and backups.")
    if room.is_full:
        return found(Level.FAILING, _("The disk is full, so nothing can be stored or recalled."), fix)
    if room.spare <= 0:
        return found(Level.FAILING, _("The disk is nearly full. No more backups are written to it."), fix)
    if room.free < room.total / 10:
        return found(Level.WARNING, _("Less than a tenth of the disk is free."), fix)
    return found(Level.OK, _("The data folder’s disk has room."))


def check_model() -> Finding:
    try:
        folder = encoder_files.prepared()
    except encoder_files.Missing:
        summary = _("The model that reads text is missing, so new memories wait and are not used.")
        return Finding(Check.MODEL, Level.FAILING, summary, how_to_get_the_model())
    return Finding(Check.MODEL, Level.OK, _("The model that reads text is installed."), detail=str(folder))


def how_to_get_the_model() -> str:
    return _("Run memsteward fetch-model wherever the site or a worker runs, or set MEMSTEWARD_ENCODER_DIR.")


def check_mail() -> Finding:
    if not settings.EMAIL_HOST:
        summary = _("No mail server is set, so no letters, codes or reminders are sent.")
        return Finding(Check.MAIL, Level.WARNING, summary, _("Set MEMSTEWARD_EMAIL_URL."))
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    return Finding(Check.MAIL, Level.OK, _("A mail server is set."), detail=server)
