"""Narrowing the review queue by what its proposals and actions hold."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.models import Agent, Review
from governance.vocabulary import Sensitivity
from memories.models import Version
from workflows.models.runs import Approval


def flagged_for(reviews: QuerySet[Review], flag: str) -> QuerySet[Review]:
    special = {"none": Q(labels=[]), "personal": ~Q(sensitivity=Sensitivity.NORMAL)}
    flagged = Version.objects.filter(special.get(flag, Q(labels__contains=[flag])), id=OuterRef("item_id"))
    return reviews.filter(Exists(flagged))


def from_agent(reviews: QuerySet[Review], slug: str) -> QuerySet[Review]:
    agent = Agent.objects.filter(slug=slug).values("id")
    written = Version.objects.filter(author_id__in=agent).values("id")
    asked = Approval.objects.filter(run__agent_id__in=agent).values("id")
    return reviews.filter(Q(item_id__in=written) | Q(item_id__in=asked))
