"""Sorts a person's memories into a few topics, by their embeddings. `training/topics.py` fits the weights."""

from functools import cache
from uuid import UUID

import numpy as np
from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.models import Owner
from governance.vocabulary import Category
from memories.language import classifiers, encoder_files
from memories.language.features import Floats
from memories.models import Memory
from memories.search import cache as indexes


class Topic(models.TextChoices):
    HOME = "home", _("Home and getting around")
    PEOPLE = "people", _("You, family and pets")
    WORK = "work", _("Work and study")
    FOOD = "food", _("Food and drink")
    LEISURE = "leisure", _("Interests and travel")
    HEALTH = "health", _("Health")
    ACCOUNTS = "accounts", _("Accounts, orders and money")
    DEVICES = "devices", _("Devices and tools")
    CONTACT = "contact", _("How to talk to you")
    OTHER = "other", _("Other")


_SURE_ENOUGH = 0.3


def topics_of(subject_id: UUID, memories: QuerySet[Memory]) -> dict[UUID, Topic]:
    """Return the topic of each of the person's memories. Without the encoder's vector it is `OTHER`."""
    topics = dict.fromkeys(memories.values_list("id", flat=True), Topic.OTHER)
    index = indexes.index_of(Owner.objects.get(id=subject_id))
    slots = range(len(index) if index.model == encoder_files.NAME else 0)
    vectors = {slot: vector for slot in slots if (vector := index.vector_of(slot)) is not None}
    if not vectors:
        return topics
    likeliest = dict(zip(vectors, _likeliest(np.array(list(vectors.values()))), strict=True))
    for slot, entry in enumerate(index.entries(slots)):
        topic = likeliest.get(slot, Topic.OTHER)
        if entry and entry.id in topics:
            topics[entry.id] = Topic.HEALTH if Category.HEALTH in entry.categories else topic
    return topics


def _likeliest(vectors: Floats) -> list[Topic]:
    names, weights, bias = _weights()
    odds = np.exp(vectors @ weights + bias)
    is_sure = odds.max(axis=1) >= _SURE_ENOUGH * odds.sum(axis=1)
    return [names[at] if sure else Topic.OTHER for at, sure in zip(odds.argmax(axis=1), is_sure, strict=True)]


@cache
def _weights() -> tuple[list[Topic], Floats, Floats]:
    with np.load(classifiers.WEIGHTS / "topics.npz") as arrays:
        return [Topic(name) for name in arrays["names"]], arrays["weights"], arrays["bias"]
