"""Finds what a proposal repeats or contradicts, and puts it in their group.

It is done just after the proposal commits, so that the queue is grouped even while no worker runs. A job
takes up whatever a crash has left.
"""

import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance import jobs, reviews
from governance.actors import SystemActor
from governance.db.changes import assign
from governance.models import Job, RelatedItem, Review
from governance.people import owners
from governance.tenancy import in_tenant
from governance.vocabulary import Scope
from memories.conflicts import finding, neighbours
from memories.conflicts.detection import matters, replacing
from memories.conflicts.neighbours import Neighbour
from memories.language import encoder
from memories.models import Version
from memories.review import rejections
from memories.versions import proposals
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind, State, Status

logger = logging.getLogger(__name__)

MOST_COMPARED = 2000  # of the newest waiting proposals, and of the rejected ones
_JUDGED = 10  # of the nearest, since each takes a pass of the encoder
_BATCH = 10


def waiting() -> QuerySet[Review]:
    return Review.objects.filter(status=Review.Status.OPEN, kind=proposals.KIND)


def uncompared() -> QuerySet[Review]:
    return waiting().filter(compared=False)


def uncompared_among(rows: QuerySet[Review]) -> QuerySet[Review]:
    return rows & uncompared()


@receiver(reviews.requested)
def _relate_soon(review: Review, **_signal: object) -> None:
    transaction.on_commit(partial(_try_to_relate, review.tenant_id, review.id))


def _try_to_relate(tenant_id: UUID, review_id: UUID) -> None:
    try:
        with in_tenant(tenant_id):
            relate(review_id)
    except Exception:  # the proposal is stored, so its caller must not be told of a failure
        logger.exception("Review %s was not grouped; a job will try again", review_id)


@jobs.job_kind("reviews.group", _("Group proposals"))
def relate_rest(actor: SystemActor, job: Job) -> jobs.Progress:
    owner_id = uncompared().values_list("owner_id", flat=True).order_by("created_at").first()
    batch = list(uncompared().filter(owner_id__in=[owner_id]).order_by("created_at")[:_BATCH])
    try:
        for review in batch:
            relate(review.id)
    except encoder.Unavailable:
        return jobs.Progress("waiting for the model", remaining=1, wait=timedelta(seconds=30))
    return jobs.Progress("comparing", len(batch), uncompared().count())


def relate(review_id: UUID) -> None:
    seen = uncompared().filter(id=review_id).first()
    if seen is None:
        return
    version = _versions().filter(id=seen.item_id).first()
    # The judging is slow, so it comes before the lock.
    related, rejected = (_related_to(version), _rejected_like(version)) if version else ([], None)
    owners.lock_all([seen.owner_id, *(each.owner_id for each in related)])
    if review := uncompared().filter(id=review_id, item_id=seen.item_id).first():
        _join(review, related)
        assign(review, compared=True, resembles_id=rejected)


def _join(review: Review, related: Sequence[Version]) -> None:
    """Two proposals are in one group if they are related, or if both are to one memory in use."""
    own_wording = _versions().filter(memory_id=review.target_id, state=State.CURRENT)
    item_ids = {each.id for each in (*related, *own_wording)}
    review.related.all().delete()
    RelatedItem.objects.bulk_create(RelatedItem(review=review, item_id=each) for each in item_ids)
    beside = waiting().exclude(id=review.id)
    # Two teams can each differ from one memory of the organisation, and have nothing to do with each other.
    alongside = Q(owner_id=review.owner_id, related__item_id__in=item_ids)
    joined = list(beside.filter(Q(item_id__in=item_ids) | Q(related__item_id=review.item_id) | alongside))
    if not (joined or related):
        return
    group_ids = [each.group_id for each in sorted(joined, key=lambda each: each.created_at) if each.group_id]
    group_id = next(iter(group_ids), uuid4())
    beside.filter(Q(id__in=[each.id for each in joined]) | Q(group_id__in=group_ids)).update(
        group_id=group_id
    )
    assign(review, group_id=group_id)


def _related_to(version: Version) -> list[Version]:
    """Return the wordings, waiting or in use, that would be recalled beside it and are on its matter."""
    memory = version.memory
    shared = neighbours.narrower_owners(memory).exclude(scope=Scope.USER)
    among = [*neighbours.recalled_beside(version), *shared]
    others = _items_of(waiting().filter(owner__in=[memory.owner_id, *among]))
    near = neighbours.nearest(version, among), neighbours.nearest_of(version, others)
    found = {(each.id, each.version) for some in near for each in _on_its_matter(version, some)}
    named = _versions().filter(memory_id__in=[memory_id for memory_id, _number in found])
    return [each for each in named if (each.memory_id, each.number) in found]


def _rejected_like(version: Version) -> UUID | None:
    standing = rejections.remembered().filter(owner_id=version.owner_id)
    rejected = {(each.memory_id, each.number): each for each in _items_of(standing)}
    alike = _on_its_matter(version, neighbours.nearest_of(version, rejected.values()))
    closest = next((rejected[each.id, each.version] for each in alike), None)
    return standing.filter(item_id=closest.id).values_list("id", flat=True).first() if closest else None


def _on_its_matter(version: Version, near: Sequence[Neighbour]) -> list[Snapshot]:
    """Nearest first. It includes all that would be flagged as a conflict once both were in use."""
    found = {each.other.id for each in finding.clashes_with(version, near) if not each.is_faint}
    lasting = [each.memory for each in near if Kind.EPISODE not in {each.memory.kind, version.kind}]
    readable = [each for each in lasting if replacing.can_read(each.text)][:_JUDGED]
    if readable and replacing.can_read(version.content.text):
        note, *theirs = replacing.read([version.content.text, *(each.text for each in readable)])
        judged = zip(readable, theirs, strict=True)
        found |= {other.id for other, each in judged if matters.shipped().same_matter(note, each)}
    return [each.memory for each in near if each.memory.id in found]


def _items_of(rows: QuerySet[Review]) -> QuerySet[Version]:
    return _versions().filter(id__in=rows.order_by("-created_at").values("item_id")[:MOST_COMPARED])


def _versions() -> QuerySet[Version]:
    alive = Version.objects.filter(memory__head__isnull=False, expires_at__gt=timezone.now())
    return alive.exclude(state=State.CURRENT, memory__status=Status.SUPERSEDED).select_related("memory")
