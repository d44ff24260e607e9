"""Weighs a namespace's labels against the people who are known here."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from uuid import UUID

from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import Actor
from governance.errors import Invalid
from governance.models import Alias, Subject, Team, TeamMember
from governance.people import subjects
from governance.permissions import Permission
from memories import namespaces
from memories.access.loaders import live
from memories.namespaces import Doubt, Fault, Namespace
from workflows.models.runs import Run
from workflows.models.sessions import Session
from workflows.models.threads import Thread
from workflows.people import index

_SAMPLE = 20


@action(Permission.MEMORIES_WRITE)
def check(actor: Actor, namespace: Sequence[str], subject_segment: int | None = None) -> None:
    """Refuse a namespace that would file its items under the wrong person. None means the second label."""
    labels, at = tuple(namespace), 1 if subject_segment is None else subject_segment
    if at >= len(labels):
        raise Invalid("subject_segment", _("The namespace has only %d labels.") % len(labels))
    known = known_among(actor, labels)
    doubt = namespaces.doubt_about(labels, at, known, stated=subject_segment is not None)
    if doubt is None and labels[at] not in known and Team.objects.filter(slug=labels[at]).exists():
        doubt = None if subject_segment is not None else Doubt(Fault.GROUP)
    if doubt and not (doubt.fault is Fault.UNCLEAR and _is_in_use(actor, labels, at)):
        raise Invalid("namespace", _advice(doubt, at), code="wrong_namespace")


def known_for(actor: Actor, found: Iterable[Namespace], at: int) -> set[str]:
    """Return the people among the labels, leaving out namespaces such as ("memories", user)."""
    unusual = (
        each
        for each in found
        if len(each) > at
        and not (at and namespaces.is_topic(each[0]) and not namespaces.doubt_about(each, at, stated=False))
    )
    return known_among(actor, {label for each in unusual for label in each})


def known_among(actor: Actor, labels: Iterable[str]) -> set[str]:
    """A misfiled item makes a "person" too, so being here is not enough: something else has to show it."""
    people = people_among(actor, labels)
    if actor.subject_id:
        return {label for label, person in people.items() if person.id == actor.subject_id}
    ids = {each.id for each in people.values()}
    sure: set[UUID] = set()
    for model in (Alias, TeamMember, Session, Thread, Run):
        if rest := ids - sure:
            sure.update(
                model._base_manager.filter(subject_id__in=rest)
                .values_list("subject_id", flat=True)
                .distinct()
            )
    return {label for label, person in people.items() if person.id in sure or _has_own_memory(person)}


def people_among(actor: Actor, labels: Iterable[str]) -> dict[str, Subject]:
    return subjects.find_all(actor, filter(can_be_an_id, set(labels)))


def can_be_an_id(label: str) -> bool:
    with suppress(Invalid):
        return bool(subjects.clean_id(label))
    return False


def _has_own_memory(person: Subject) -> bool:
    latest = live().filter(owner_id=person.id).defer("head__embedding").order_by("-created_at")[:_SAMPLE]
    places = (namespaces.place_in(each.shown.content.key, person.external_id) for each in latest)
    return any(place is None or not namespaces.doubt_about(*place, stated=False) for place in places)


def _is_in_use(actor: Actor, namespace: Namespace, at: int) -> bool:
    """A program that has filed items this way for this person, or for several others, may go on."""
    if actor.subject_id:
        return False
    if index.is_far_behind():
        return True  # as after an upgrade. A request still finds what is misfiled meanwhile
    alike = index.versions_with({namespaces.match_key(namespace[0])})
    person = people_among(actor, [namespace[at]]).get(namespace[at])
    if person and alike.filter(owner_id=person.id).exists():
        return True
    first = alike.values_list("owner_id", flat=True).first()
    return first is not None and alike.exclude(owner_id=first).exists()


def _advice(doubt: Doubt, at: int) -> str:
    if doubt.fault is Fault.UNCLEAR:
        return _(
            "Either label of this namespace could be the person. Say which is: subject_segment=0 for "
            "(user_id, topic), or subject_segment=1 for (topic, user_id)."
        )
    if doubt.better is not None:
        return _(
            "namespace[%(at)d] does not seem to name a person, and namespace[%(better)d] does. "
            "Pass subject_segment=%(better)d, as long as that label is always the person’s id."
        ) % {"at": at, "better": doubt.better}
    return (
        _(
            "namespace[%d] names a team or a topic, and would make a person of it. Put the person’s id in "
            "the namespace and name its place with subject_segment, or pass subject. What a team shares is "
            "written with the scope “team”, outside the store."
        )
        % at
    )
