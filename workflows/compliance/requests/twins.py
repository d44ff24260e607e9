"""Finding requests by the reference that they were filed with, and noticing one that is filed twice."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.fields import EncryptedField
from memories.language.search_terms import fold
from workflows.models.privacy import PrivacyRequest

CLOSE_IN_TIME = timedelta(days=7)


def references(requests: QuerySet[PrivacyRequest]) -> Iterator[tuple[UUID, str]]:
    """References are encrypted, so each has to be read."""
    field: EncryptedField[str] = PrivacyRequest._meta.get_field("reference")
    for request_id, stored in requests.values_list("id", "reference").iterator():
        if reference := field.decrypt(request_id, stored):
            yield request_id, plain(reference)


def plain(reference: str) -> str:
    """Case, spaces and punctuation do not count, except between two numbers."""
    return (
        "".join(re.findall(r"[^\W_]|(?<=\d)[\W_]+(?=\d)", re.sub(r"[\W_]+", "-", fold(reference))))
        or reference
    )


def with_reference(requests: QuerySet[PrivacyRequest], wanted: str) -> QuerySet[PrivacyRequest]:
    wanted = plain(wanted)
    return requests.filter(id__in=[each for each, reference in references(requests) if reference == wanted])


def twins_of(
    visible: QuerySet[PrivacyRequest], requests: Collection[PrivacyRequest]
) -> dict[UUID, list[PrivacyRequest]]:
    """Return, for each, the others that ask the same for the same person, oldest first."""
    lookups = {each for request in requests for each in _lookups(request)}
    theirs = visible.filter(Q(lookup__in=lookups) | Q(given_lookup__in=lookups))
    by_lookup = defaultdict(set)
    for other in theirs.exclude(status=PrivacyRequest.Status.CANCELLED):
        for lookup in _lookups(other):
            by_lookup[lookup].add(other)
    return {
        request.id: sorted(
            {
                other
                for lookup in _lookups(request)
                for other in by_lookup[lookup]
                if _asks_the_same(request, other)
            },
            key=lambda each: each.created_at,
        )
        for request in requests
    }


def _asks_the_same(request: PrivacyRequest, other: PrivacyRequest) -> bool:
    if request == other or (request.type, request.purposes) != (other.type, other.purposes):
        return False
    if request.status == PrivacyRequest.Status.CANCELLED:
        return False
    return (
        (request.is_open and other.is_open)
        or abs(request.received_on - other.received_on) <= CLOSE_IN_TIME
        or bool(request.reference and plain(request.reference) == plain(other.reference))
    )


def _lookups(request: PrivacyRequest) -> set[bytes]:
    return {bytes(each) for each in (request.lookup, request.given_lookup) if each}


def same_as(draft: PrivacyRequest) -> PrivacyRequest | None:
    """Return the request in the register that this unsaved one would only enter again."""
    lookups = _lookups(draft)
    theirs = PrivacyRequest.objects.filter(Q(lookup__in=lookups) | Q(given_lookup__in=lookups))
    return next((each for each in theirs.order_by("created_at") if is_same(draft, each)), None)


def is_same(one: PrivacyRequest, other: PrivacyRequest) -> bool:
    """Surer than being twins: their references agree or, where one has none, their days."""
    if one.type != other.type or _lookups(one).isdisjoint(_lookups(other)):
        return False
    if one.reference and other.reference:
        return plain(one.reference) == plain(other.reference)
    return one.received_on == other.received_on
