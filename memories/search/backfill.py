"""Embeds the memories that were written without the model, or with another one."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import SystemActor
from governance.models import Job
from governance.people import owners
from memories.language import embedding
from memories.models import Memory, Version
from memories.vocabulary import State

_BATCH = 50


def unembedded() -> QuerySet[Version]:
    name = embedding.model_name()
    # Two ranges can use the index, where "not equal" cannot.
    other_model = Q(embedding_model__lt=name) | Q(embedding_model__gt=name)
    wanted = Version.objects.filter(state__in=[State.CURRENT, State.PENDING], memory__head__isnull=False)
    return wanted.filter(other_model) if name else wanted.none()


@jobs.job_kind("memories.embed", _("Prepare memories for recall by meaning"))
def embed_missing(actor: SystemActor, job: Job) -> jobs.Progress:
    owner_id = unembedded().values_list("owner_id", flat=True).order_by("embedding_model").first()
    if owner_id is None:
        return jobs.Progress("embedding")
    embedding.load(download=True)
    batch = list(unembedded().filter(owner_id=owner_id)[:_BATCH])
    made = embedding.embed_all([each.content.text for each in batch])
    vectors = {each.id: embedded for each, embedded in zip(batch, made, strict=True) if embedded}
    if not vectors:
        return jobs.Progress("waiting for the model", 0, unembedded().count(), wait=timedelta(minutes=5))

    owner = owners.lock(owner_id)
    still_there = list(unembedded().filter(id__in=vectors))
    for version in still_there:
        version.embedded = vectors[version.id]
        version.save(update_fields=["embedding", "windows", "embedding_model"])
    changed = Memory.objects.filter(id__in=[version.memory_id for version in still_there])
    changed.update(generation=owners.advance(owner))
    return jobs.Progress("embedding", len(still_there), unembedded().count())
