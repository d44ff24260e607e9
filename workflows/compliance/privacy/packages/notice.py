"""What GDPR Article 15 wants said beside the copy."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import policy
from governance.models import Subject, Team
from governance.people.choices import choices_of
from governance.policy.purposes import all_purposes
from governance.vocabulary import Basis, Category, Source
from memories.models import Version
from memories.vocabulary import Kind
from workflows.compliance.requests import settings


def about(subject: Subject) -> dict[str, Any]:
    desk, choices = settings.current(), choices_of(subject.id)
    versions = Version.objects.filter(owner_id=subject.id, memory__head__isnull=False)
    labelled = versions.exclude(categories=None).only("categories")
    return {
        "format": "memsteward.access",
        "version": 1,
        "exported_at": timezone.now(),
        "controller": subject.tenant.name,
        "contact": desk.contact,
        "subject": subject.external_id,
        "known_since": subject.created_at,
        "teams": list(
            Team.objects.filter(members__subject=subject).order_by("name").values_list("name", flat=True)
        ),
        "choices": {
            "learning_paused": choices.learning_paused,
            "recall_paused": choices.recall_paused,
            "restricted": choices.restricted,
        },
        "purposes": [
            {
                "slug": purpose.slug,
                "name": str(purpose),
                "notice": purpose.shown_notice,
                "basis": Basis(purpose.basis),
                "retention_days": purpose.retention_days,
                "in_force": choices.cover(purpose, ()),
            }
            for purpose in all_purposes().values()
        ],
        "categories": {
            "kinds": sorted(map(Kind, versions.values_list("kind", flat=True).distinct())),
            "special": sorted({Category(name) for each in labelled for name in each.categories or ()}),
        },
        "sources": sorted(map(Source, versions.values_list("source", flat=True).distinct())),
        "retention": _(
            "Each memory shows the day on which it is removed. What assistants asked about you is kept for "
            "%(traces)d days. What is removed can stay in encrypted backups for up to %(backups)d days more."
        )
        % {"traces": policy.active().rules.trace_days, "backups": settings.backup_days()},
        "transfers": desk.transfers or _("We have recorded no transfer of your data to another country."),
        "automated_decisions": _(
            "Assistants can guess at your preferences and circumstances. Such guesses are marked, weigh "
            "less than your own word, and are listed here. When an assistant asks about you, memories are "
            "ranked by how well they match, how recent they are and how sure we are of them. This service "
            "makes no decision about you itself."
        ),
        "rights": [
            _("Have wrong data corrected."),
            _("Have your data erased."),
            _("Have its use restricted, so that we only store it."),
            _("Object to a purpose, or withdraw your consent, at any time."),
            _("Take what you gave us to another service."),
        ],
        "complaints": settings.complaint_route(),
    }
