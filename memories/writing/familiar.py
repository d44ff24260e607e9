"""A quick look at which of many candidates could meet anything that `weighing.settle` looks at."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.models import Subject
from governance.prepared import prepared
from governance.vocabulary import Source
from memories.access.loaders import live
from memories.lifecycle import retractions
from memories.models import Block, Memory, Tombstone, Version
from memories.vocabulary import Restriction


def known_among(owner_ids: list[UUID], marks: list[bytes]) -> set[bytes]:
    """Return those digests of texts and keys that these owners have, or have deleted."""
    digests = [*_texts_among(owner_ids, marks), *_keys_among(owner_ids, marks)]
    for each in _tombstones_among(owner_ids, marks):
        digests += each.text_digest, each.key_digest
    return {bytes(digest) for digest in digests if digest}


@prepared
def _texts_among(owner_ids: list[UUID], marks: list[bytes]) -> QuerySet[Version, Any]:
    return Version.objects.filter(owner_id__any=owner_ids, text_digest__any=marks).values_list(
        "text_digest", flat=True
    )


@prepared
def _keys_among(owner_ids: list[UUID], marks: list[bytes]) -> QuerySet[Memory, Any]:
    return Memory.objects.filter(owner_id__any=owner_ids, key_digest__any=marks).values_list(
        "key_digest", flat=True
    )


@prepared
def _tombstones_among(owner_ids: list[UUID], marks: list[bytes]) -> QuerySet[Tombstone]:
    return Tombstone.objects.filter(
        Q(text_digest__any=marks) | Q(key_digest__any=marks), owner_id__any=owner_ids
    )


def with_decisions(owner_ids: Iterable[UUID]) -> set[UUID]:
    """Return the owners who have something that a candidate can meet without sharing a digest with it.

    Merged people are among them: the tombstones that they brought have digests of another key.
    """
    owner_ids = list(owner_ids)
    kinds: list[QuerySet[Any]] = [
        Block.objects.all(),
        Tombstone.objects.filter(fingerprint__isnull=False),
        live().filter(restrictions__contains=[Restriction.SUPPRESSED]),
        retractions.replaced().exclude(memory__head__source=Source.IMPORT),
    ]
    merged = Subject.objects.filter(id__in=owner_ids).exclude(merged_ids=[]).values_list("id", flat=True)
    theirs = (each.filter(owner_id__in=owner_ids).values_list("owner_id", flat=True) for each in kinds)
    return set(merged.union(*theirs))
