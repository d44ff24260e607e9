"""Narrowing the review queue by what its proposals and actions hold, and by how long they have waited."""

from itertools import islice
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.actors import StaffActor
from governance.models import Agent, Owner, Review
from governance.policy.purposes import all_purposes
from governance.vocabulary import Sensitivity
from memories.access import searching
from memories.access.loaders import may_read
from memories.admission.candidates import digest_of
from memories.content import Content
from memories.models import Version
from workflows.models.runs import Approval
from workflows.reviews import settings

MAX_MATCHES = 500


def flagged_for(reviews: QuerySet[Review], flag: str) -> QuerySet[Review]:
    special = {"none": Q(labels=[]), "personal": ~Q(sensitivity=Sensitivity.NORMAL)}
    flagged = Version.objects.filter(special.get(flag, Q(labels__contains=[flag])), id=OuterRef("item_id"))
    return reviews.filter(Exists(flagged))


def from_agent(reviews: QuerySet[Review], slug: str) -> QuerySet[Review]:
    agent = Agent.objects.filter(slug=slug).values("id")
    written = Version.objects.filter(author_id__in=agent).values("id")
    asked = Approval.objects.filter(run__agent_id__in=agent).values("id")
    return reviews.filter(Q(item_id__in=written) | Q(item_id__in=asked))


def overdue(reviews: QuerySet[Review]) -> QuerySet[Review]:
    return reviews.filter(
        status=Review.Status.OPEN, created_at__lt=timezone.now() - settings.current().target
    )


def one_of_each(rows: QuerySet[Review]) -> QuerySet[Review]:
    """Let the longest waiting of each group stand for it."""
    before = Q(created_at__lt=OuterRef("created_at")) | Q(
        created_at=OuterRef("created_at"), id__lt=OuterRef("id")
    )
    earlier = rows.filter(before, status=Review.Status.OPEN, group_id=OuterRef("group_id"))
    return rows.filter(~Exists(earlier))


def without_reviewer(reviews: QuerySet[Review]) -> QuerySet[Review]:
    return reviews.filter(escalation=Review.Escalation.NO_REVIEWER)


def assigned_to(reviews: QuerySet[Review], staff_id: UUID | None) -> QuerySet[Review]:
    return reviews.filter(assignee_id=staff_id)


def matching(actor: StaffActor, reviews: QuerySet[Review], query: str) -> QuerySet[Review]:
    """Find proposals by their words, and actions by their tool, since reading an action is a look.

    A rejection outlasts its text. Its whole wording still finds it then.
    """
    items = Version.objects.filter(id__in=reviews.values("item_id"), memory__head__isnull=False)
    newest = items.select_related("memory").defer("embedding", "windows").order_by("-created_at").iterator()
    readable = (each for each in newest if may_read(actor, each.memory, each))
    found = islice((each.id for each in readable if searching.matches(each.content, query)), MAX_MATCHES)
    rejecting = Owner.objects.filter(id__in=reviews.filter(rejected_digest__isnull=False).values("owner_id"))
    purposes = all_purposes()
    digests = [digest_of(owner.id, slug, Content(query)) for owner in rejecting for slug in purposes]
    calling = Approval.objects.filter(tool__icontains=query).values("id")
    return reviews.filter(
        Q(item_id__in=list(found)) | Q(item_id__in=calling) | Q(rejected_digest__in=digests)
    )
