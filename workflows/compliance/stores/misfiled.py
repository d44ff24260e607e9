"""Finds misfiled items: those of one person, for a request, and whoever seems to hold other people's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy

from governance.actors import Actor, SystemActor
from governance.models import Subject
from governance.people import owners, subjects
from governance.permissions import Permission
from governance.vocabulary import Scope
from memories import namespaces
from memories.access.loaders import live
from memories.lifecycle import deletion
from memories.models import Memory
from memories.namespaces import Fault, Namespace
from memories.versions import held
from workflows.compliance.requests.access import ids_of
from workflows.models.privacy import PrivacyRequest
from workflows.models.stores import Cursor, Held, Item, Limit, Page, Store
from workflows.people import aliases, index, namespace_order

NAME = gettext_lazy("Items filed here under another person")
MAX_HOLDERS = 100
_SAMPLE = 200


@dataclass(frozen=True)
class Holder:
    """A "person" whose items' namespaces suggest that they are a topic or a team."""

    subject: Subject
    items: int
    subject_segment: int | None  # the label that seems to name the real people, if any does
    certain: bool


@dataclass(frozen=True)
class Survey:
    holders: list[Holder]
    complete: bool  # False while the index is behind, or if there were too many to look at


def survey(actor: Actor) -> Survey:
    """Count the misfiled items. Their namespaces' labels are private, and are left out."""
    actor.require(Permission.SUBJECTS_LINK)
    aliases.require_unbound(actor)
    unusual = _live_with({namespaces.UNUSUAL}).values_list("owner_id").annotate(items=Count("id"))
    most = dict(unusual.order_by("-items", "owner_id")[: MAX_HOLDERS + 1])
    people = Subject.objects.in_bulk(list(most)[:MAX_HOLDERS])
    judged = (_judged(actor, people[each], items) for each, items in most.items() if each in people)
    return Survey(list(filter(None, judged)), len(most) <= MAX_HOLDERS and not index.is_far_behind())


def items_of(actor: Actor, ids: Iterable[str], own_id: UUID | None) -> list[Memory]:
    """Return other people's memories that have one of these ids in their namespace, and may be theirs."""
    wanted = {namespaces.match_key(each) for each in ids}
    memories = list(
        _live_with(wanted).exclude(owner_id__in=filter(None, [own_id])).order_by("created_at", "id")
    )
    holders = Subject.objects.in_bulk({each.owner_id for each in memories})
    names = {each.id: each.external_id for each in holders.values()}
    known = namespace_order.known_among(actor, names.values())

    def may_be_theirs(memory: Memory) -> bool:
        namespace, at = place_of(memory, names[memory.owner_id]) or ((), 0)
        return any(
            namespaces.may_be_theirs(namespace, at, position, known)
            for position, label in enumerate(namespace)
            if position != at and namespaces.match_key(label) in wanted
        )

    return list(filter(may_be_theirs, memories))


def any_for(request: PrivacyRequest) -> bool:
    return bool(items_of(SystemActor(tenant_id=request.tenant_id), ids_of(request), request.subject_id))


def count_for(actor: Actor, subject_id: UUID) -> int:
    people = Subject.objects.filter(id=subject_id, erased_at=None)
    return sum(len(items_of(actor, subjects.spellings(each), subject_id)) for each in people)


def keyed_of(subject_id: UUID) -> QuerySet[Memory]:
    keyed = live().filter(owner_id=subject_id, key_digest__isnull=False, expires_at__gt=timezone.now())
    return keyed.defer("head__embedding").order_by("created_at", "id")


def place_of(memory: Memory, holder: str) -> tuple[Namespace, int] | None:
    return namespaces.place_in(memory.shown.content.key, holder)


def _live_with(match_keys: set[str]) -> QuerySet[Memory]:
    found = live().filter(scope=Scope.USER, head__in=index.versions_with(match_keys))
    return found.exclude(owner_id__in=subjects.leaving_ids()).defer("head__embedding")


def _judged(actor: Actor, subject: Subject, items: int) -> Holder | None:
    places = set(
        filter(None, (place_of(each, subject.external_id) for each in keyed_of(subject.id)[:_SAMPLE]))
    )
    known = namespace_order.known_among(actor, {label for namespace, _at in places for label in namespace})
    doubts = [each for place in places if (each := namespaces.doubt_about(*place, known, stated=False))]
    certain = any(each.fault is not Fault.UNCLEAR for each in doubts)
    # One person under one topic is as likely as the reverse. Many labels before the same one are not.
    if not certain and len(doubts) < 2:
        return None
    ((better, _count),) = Counter(each.better for each in doubts).most_common(1)
    return Holder(subject, items, better, certain)


@dataclass(frozen=True)
class MisfiledItems(Store):
    actor: SystemActor
    own_id: UUID | None

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        """A label is only a sign of whose an item is, so each is marked as shared and an officer decides."""
        return Page(
            [
                Item(
                    str(memory.id),
                    subject,
                    memory.shown.content.text,
                    memory.shown.observed_at,
                    {"value": memory.shown.content.value},
                    created_at=min(memory.created_at, memory.shown.observed_at),
                    shared=True,
                )
                for memory in items_of(self.actor, filter(None, [subject]), self.own_id)
            ]
        )

    def delete(self, subject: str) -> None:
        self.delete_items(subject, self.page(None, subject).items)

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        doomed = live().filter(id__in=[each.id for each in items])
        locked = owners.lock_all(doomed.values_list("owner_id", flat=True))
        if doomed.filter(held.covered()).exists():
            raise Held
        for owner in locked.values():
            if theirs := list(doomed.filter(owner=owner)):
                deletion.delete_locked(self.actor, owner, theirs)

    def limits(self) -> list[Limit]:
        return [Limit.OTHER_KEY]
