"""Keeps a person's choices and the record of each. The caller holds the lock on the person."""

import json
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from audit.vocabulary import Action
from governance import journal, languages
from governance.actors import Actor, AgentActor
from governance.events import record
from governance.journal import people
from governance.models import ConsentRecord, Notice, Purpose, Subject
from governance.models.base import found
from governance.people.choices import Choices
from governance.permissions import Permission
from governance.vault import keys
from governance.vault.models import JournalEntry

CHANGED = "choices.changed"

Act = ConsentRecord.Act
_EVENTS = {
    Act.GRANTED: Action.CONSENT_GRANTED,
    Act.SHARED: Action.CONSENT_GRANTED,
    Act.WITHDRAWN: Action.CONSENT_WITHDRAWN,
    Act.OBJECTED: Action.CONSENT_WITHDRAWN,
    Act.UNSHARED: Action.CONSENT_WITHDRAWN,
}


def visible_records(actor: Actor) -> QuerySet[ConsentRecord]:
    actor.require(Permission.CONSENTS_WRITE, Permission.AUDIT_READ)
    records = ConsentRecord.objects.select_related("notice__purpose", "tenant")
    if isinstance(actor, AgentActor):
        records = records.filter(notice__purpose__slug__in=actor.purposes)
    return records.filter(subject_id=actor.subject_id) if actor.subject_id else records


def access_record(actor: Actor, record_id: UUID) -> ConsentRecord:
    return found(visible_records(actor).filter(id=record_id).first())


def keep_record(
    actor: Actor,
    subject_id: UUID,
    purpose: Purpose,
    act: Act,
    categories: Collection[str] = (),
    memory_id: UUID | None = None,
) -> ConsentRecord:
    notice, language = purpose.notices.get(number=purpose.notice_number), languages.current()
    kept = ConsentRecord.objects.create(
        subject_id=subject_id,
        notice=notice,
        language=language if language in notice.translations else "",
        act=act,
        categories=sorted(categories),
        memory_id=memory_id,
        relayed_by_id=actor.id if isinstance(actor, AgentActor) else None,
    )
    record(
        actor,
        _EVENTS[act],
        kept,
        subject_id=subject_id,
        purpose=purpose.slug,
        notice=purpose.notice_number,
        act=act,
        categories=len(categories),
    )
    return kept


def save_choices(subject_id: UUID, choices: Choices, kept: ConsentRecord | None = None) -> None:
    columns = [field.attname for field in ConsentRecord._meta.fields if field.name != "tenant"]
    facts = {"choices": choices.as_json(), "record": kept and {name: getattr(kept, name) for name in columns}}
    # Under the person's key, so that the journal learns nothing and forgets with them.
    sealed = keys.cipher(subject_id).encrypt(json.dumps(facts, default=str).encode(), CHANGED.encode())
    people.keep(subject_id)
    journal.write(CHANGED, [subject_id], sealed=sealed.hex())
    store_choices(subject_id, choices.as_json())


def restore_choices(entry: JournalEntry) -> None:
    facts = json.loads(
        keys.cipher(entry.target_id).decrypt(bytes.fromhex(entry.facts["sealed"]), CHANGED.encode())
    )
    store_choices(entry.target_id, facts["choices"])
    if (columns := facts["record"]) and Notice.objects.filter(id=columns["notice_id"]).exists():
        ConsentRecord.objects.get_or_create(id=UUID(columns.pop("id")), defaults=columns)


def store_choices(subject_id: UUID, choices: dict[str, Any]) -> None:
    subject = Subject.objects.get(id=subject_id)
    subject.choices = choices
    subject.save(update_fields=["choices"])


def records_of(actor: Actor, subject_id: UUID) -> QuerySet[ConsentRecord]:
    return visible_records(actor).filter(subject_id=subject_id)
