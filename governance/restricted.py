"""People whose data may be stored and nothing more: it is not recalled, added to or purged by age.

A privacy request imposes this. They can still delete what they like, which a hold would prevent.
"""

from uuid import UUID

from django.db.models import QuerySet

from governance.models import Subject


def subject_ids() -> QuerySet[Subject, UUID]:
    """For retention jobs to exclude."""
    return Subject.objects.exclude(restricted_by=[]).values_list("id", flat=True)
