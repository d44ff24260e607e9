from dataclasses import dataclass
from datetime import datetime

from django.db.models import TextChoices
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy


class Check(TextChoices):
    DATABASE = "database", gettext_lazy("Database")
    WORKERS = "workers", gettext_lazy("Workers")
    SEALING = "sealing", gettext_lazy("Sealing")
    MODEL = "model", gettext_lazy("Model")
    MAIL = "mail", gettext_lazy("Mail")
    DISK = "disk", gettext_lazy("Disk")
    BACKUP = "backup", gettext_lazy("Last backup")


class Level(TextChoices):
    """From best to worst."""

    OK = "ok", gettext_lazy("Working")
    UNKNOWN = "unknown", gettext_lazy("Not checked")
    WARNING = "warning", gettext_lazy("Warning")
    FAILING = "failing", gettext_lazy("Failing")


@dataclass(frozen=True)
class Finding:
    check: Check
    level: Level
    summary: str
    fix: str = ""
    detail: str = ""  # for operators alone: only this may name a path, a host or another organisation


def worst(findings: list[Finding]) -> Level:
    return max((each.level for each in findings), key=list(Level).index)


def ago(moment: datetime) -> str:
    if (timezone.now() - moment).total_seconds() < 60:
        return _("less than a minute ago")
    return _("%s ago") % timesince(moment, depth=1).replace("\xa0", " ")
