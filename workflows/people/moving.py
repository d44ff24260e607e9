"""Hands all that is one person's to another. The caller has locked both.

Nothing is encrypted again: a ciphertext names its own key, and the merged person's key becomes one of the
other's. Digests do change, since they are made with the key of whoever owns the row.
"""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from celery.utils.functional import chunks
from django.contrib.postgres.fields import ArrayField
from django.db.models import F, Func, Model, QuerySet, Value

from governance.models import Owner, Review, Subject, TeamMember
from governance.people import owners
from governance.tenancy import INSTALLATION_ID, in_tenant
from memories.access.loaders import live
from memories.admission import candidates
from memories.models import Memory, Version
from memories.versions import transitions
from memories.vocabulary import State
from workflows import inventory
from workflows.models.packages import Mention
from workflows.models.privacy import Candidate, PrivacyRequest, RequestStep
from workflows.models.runs import Approval, Run
from workflows.models.sessions import Session, SessionValue
from workflows.models.threads import Thread
from workflows.state.runs.approvals import Act
from workflows.state.sessions import access, values

_BATCH = 500

# These have no index of their own, or are in another tenant too, so `move_rows` finds their rows itself.
_MOVED_SEPARATELY = {
    RequestStep._meta.get_field("actor_id"),
    Review._meta.get_field("proposer_ids"),
    Version._meta.get_field("author_id"),
    Version._meta.get_field("worked_for_id"),
}


def move_rows(former: Subject, person: Subject) -> None:
    """This needs neither key, so it also works after a restore, for people who have been erased since."""
    old, new = former.id, person.id
    _settle_namesakes(old, new)
    # Both histories of generations go on from the higher one, and every cache then reads what has come.
    highest = max(Owner.objects.filter(id__in=[old, new]).values_list("generation", flat=True))
    Owner.objects.filter(id=new).update(generation=highest)
    Memory.objects.filter(owner_id=old).update(generation=owners.advance(Owner(id=new)))
    Version.objects.filter(owner_id=old, state=State.CURRENT).update(compared=False)
    Thread.objects.filter(subject_id=old, key_id=None).update(key_id=old)
    requests = PrivacyRequest.objects.filter(subject_id=old)
    requests.filter(given_lookup=None).update(given_lookup=F("lookup"))
    requests.update(lookup=person.lookup)
    RequestStep.objects.filter(request__in=requests, actor_id=old).update(actor_id=new)

    _move_authorship(old, new)
    with in_tenant(INSTALLATION_ID):
        _move_authorship(old, new)
    _replace_person(old, new)
    Mention.objects.filter(subject_id=new, owner_id=new).delete()

    person.merged_ids = [*person.merged_ids, *former.all_ids]
    person.restricted_by = [*person.restricted_by, *former.restricted_by]
    person.afresh_since = max(filter(None, (person.afresh_since, former.afresh_since)), default=None)
    person.indexed = False
    person.save(update_fields=["merged_ids", "restricted_by", "afresh_since", "indexed"])
    Subject.objects.filter(id=old).delete()
    Owner.objects.filter(id=old).delete()


def renew_digests(person_id: UUID, since: int) -> None:
    """Let what has come be found as the person's own. `since` is the generation in which it came."""
    moved = Version.objects.filter(owner_id=person_id, memory__generation__gte=since)
    _update(map(_with_digests, moved.select_related("memory").iterator(_BATCH)), "digest", "text_digest")
    keyed = live().filter(owner_id=person_id, generation__gte=since, key_digest__isnull=False)
    _update(map(_with_key_digest, keyed.iterator(_BATCH)), "key_digest")

    named = Session.objects.filter(subject_id=person_id, name_digest__isnull=False).order_by("active_at")
    latest = {access.name_digest(person_id, each.agent_id, each.name or ""): each for each in named}
    named.update(name_digest=None)
    for digest, session in latest.items():
        session.name_digest = digest
    _update(latest.values(), "name_digest")

    noted = list(SessionValue.objects.filter(subject_id=person_id).select_related("session"))
    for value in noted:
        value.name_digest = values.name_digest(value.session, value.name)
    _update(noted, "name_digest")

    for approval in Approval.objects.filter(subject_id=person_id).select_related("run"):
        act = Act(approval.tool, approval.resource, approval.arguments)
        Review.objects.filter(id=approval.review_id).exclude(digest="").update(
            digest=act.digest(approval.run)
        )


def _replace_person(old: UUID, new: UUID) -> None:
    for field in (each for table in inventory.tables() for each in table.person_ids):
        if inventory.follows_merge(field) and field not in _MOVED_SEPARATELY:
            rows = field.model._base_manager.all()
            if isinstance(field, ArrayField):
                _replace_in(rows, field.attname, old, new)
            else:
                rows.filter(**{field.attname: old}).update(**{field.attname: new})


def _settle_namesakes(old: UUID, new: UUID) -> None:
    """Where both have a thread or a run of one name, the later one keeps the name."""
    both = [old, new]
    theirs = TeamMember.objects.filter(subject_id=new).values("team_id")
    TeamMember.objects.filter(subject_id=old, team_id__in=theirs).delete()
    proposed = Candidate.objects.filter(subject_id=new).values("request_id")
    Candidate.objects.filter(subject_id=old, request_id__in=proposed).delete()
    threads = Thread.objects.filter(subject_id__in=both, lookup__isnull=False)
    latest = threads.order_by("lookup", "-active_at").distinct("lookup").values("id")
    threads.exclude(id__in=latest).update(lookup=None)
    runs = Run.objects.filter(subject_id__in=both, external_digest__isnull=False)
    name = "external_digest", "agent_id"
    newest = runs.order_by(*name, "-created_at").distinct(*name).values("id")
    runs.exclude(id__in=newest).update(external_digest=None)


def _move_authorship(old: UUID, new: UUID) -> None:
    theirs = Version.objects.filter(worked_for_id=old)
    shared = set(theirs.exclude(owner_id=old).values_list("memory_id", flat=True))
    _replace_in(Review.objects.filter(target_id__in=shared), "proposer_ids", old, new)
    _replace_in(Review.objects.filter(status=Review.Status.OPEN), "proposer_ids", old, new)
    theirs.filter(author_id=old).update(author_id=new)
    theirs.update(worked_for_id=new)


def _replace_in(rows: QuerySet[Any], column: str, old: UUID, new: UUID) -> None:
    replaced = Func(F(column), Value(old), Value(new), function="array_replace")
    rows.filter(**{f"{column}__contains": [old]}).update(**{column: replaced})


def _with_digests(version: Version) -> Version:
    version.digest = candidates.digest_of(version.owner_id, version.memory.purpose, version.content)
    version.text_digest = candidates.text_digest_of(version.owner_id, version.content)
    return version


def _with_key_digest(memory: Memory) -> Memory:
    memory.key_digest = transitions.key_digest(memory.owner_id, memory.purpose, memory.shown.content.key)
    return memory


def _update(rows: Iterable[Model], *fields: str) -> None:
    for batch in chunks(iter(rows), _BATCH):
        type(batch[0])._base_manager.bulk_update(batch, fields)
