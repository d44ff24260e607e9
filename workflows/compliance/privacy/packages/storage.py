"""Keeps packages in encrypted parts, so that neither making nor sending one needs it whole in memory.

A package must not keep alive what has been deleted since. So any change to its person's memories empties it,
as does the end of a memory that it quotes, and the next download fills it again.
"""

import io
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance.actors import Actor
from governance.events import record
from governance.journal import records
from governance.languages import speaking
from governance.models import Owner, Subject
from governance.people import owners
from workflows.compliance.privacy import mentions
from workflows.compliance.privacy.packages import archive, portable
from workflows.compliance.requests import settings
from workflows.models.packages import MentionSearch, Package, PackagePart
from workflows.models.privacy import PrivacyRequest

PART_BYTES = 1024 * 1024


class _Parts(io.RawIOBase):
    def __init__(self, package: Package) -> None:
        self._package = package
        self._count = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        package, piece = self._package, bytes(data[:PART_BYTES])
        PackagePart.objects.create(
            package=package, subject_id=package.subject_id, number=self._count, data=piece
        )
        self._count += 1
        package.size += len(piece)
        return len(piece)


def make_for_request(request: PrivacyRequest, subject: Subject, outside: list[dict[str, Any]]) -> Package:
    expires_at = timezone.now() + timedelta(days=settings.current().download_days)
    package = Package.objects.create(
        subject=subject, request=request, kind=request.type, outside=outside, expires_at=expires_at
    )
    return fill(package, request.language)


def fill(package: Package, language: str) -> Package:
    """Return the package, up to date. The person's lock is held meanwhile, so it shows one moment."""
    owner = owners.lock(package.subject_id)
    package.refresh_from_db()
    quoted = mentions.given(package.request_id)
    if (package.generation, package.mentions, package.language) != (owner.generation, len(quoted), language):
        package.parts.all().delete()
        package.generation, package.mentions, package.size = owner.generation, len(quoted), 0
        package.language = language
        with io.BufferedWriter(_Parts(package), PART_BYTES) as file, speaking(language):
            write = archive.write if package.is_archive else portable.write
            package.special = write(file, package)
        package.save()
    return package


def read(package: Package) -> Iterator[bytes]:
    """The parts are named now, so a package that changes while it is sent breaks off."""
    part_ids = list(package.parts.order_by("number").values_list("id", flat=True))
    return (PackagePart.objects.get(id=part_id).data for part_id in part_ids)


def live() -> QuerySet[Package]:
    return Package.objects.filter(expires_at__gt=timezone.now()).defer("outside")


def package_of(request: PrivacyRequest) -> Package | None:
    return live().filter(request=request).first()


def expired() -> QuerySet[Package]:
    return Package.objects.filter(expires_at__lte=timezone.now()).defer("outside")


def behind() -> QuerySet[Package]:
    unchanged = Owner.objects.filter(id=OuterRef("subject_id"), generation=OuterRef("generation"))
    return live().filter(~Exists(unchanged), generation__isnull=False)


def misquoting() -> Package | None:
    """Return a package that quotes a memory that has gone since."""
    quoting = live().filter(generation__isnull=False, mentions__gt=0)
    return next((each for each in quoting if len(mentions.given(each.request_id)) != each.mentions), None)


def empty(package: Package) -> None:
    owners.lock(package.subject_id)
    package.parts.all().delete()
    Package.objects.filter(id=package.id).update(generation=None)


def expire(actor: Actor, package: Package) -> None:
    owners.lock(package.subject_id)
    record(actor, Action.PACKAGE_EXPIRED, package, subject_id=package.subject_id, kind=package.kind)
    MentionSearch.objects.filter(request_id__in=[package.request_id]).delete()
    package.delete()
    records.keep(PrivacyRequest, filter(None, [package.request_id]))
