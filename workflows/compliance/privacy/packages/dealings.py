"""The sections about what was done with a person's data, and by whom."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet, TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.models import Event
from audit.vocabulary import Action, ActorType
from governance.grants.reveals import Shown
from governance.models import Agent, Alias, ConsentRecord, Subject
from governance.models.grants import AccessPurpose
from governance.tenancy import current_tenant_id
from governance.vocabulary import AliasType, Basis, Category
from memories.models import Trace
from workflows.compliance import recipients
from workflows.compliance.privacy.packages.sections import BATCH, Entry, Section
from workflows.models.privacy import PrivacyRequest, RequestStep


class _Unasked(TextChoices):
    """The purpose of the one look that takes no grant."""

    APPROVAL = "approval", gettext_lazy("To approve or refuse what an assistant wanted to do")


def sections(subject: Subject) -> list[Section]:
    subject_id = subject.id
    return [
        consents_section(subject_id),
        Section(
            "recipients",
            _("Who received it"),
            _about_recipients(),
            partial(_recipients, subject),
            "recipients",
        ),
        Section(
            "uses",
            _("When it was used"),
            _("Each recent time that an assistant asked about you, and what it was given."),
            partial(_uses, subject_id),
            "uses",
            free_text=["query"],
        ),
        Section(
            "staff_lookups",
            _("When our staff looked"),
            _("Each time that staff read your data, and why."),
            partial(_lookups, subject),
            "lookups",
        ),
        Section(
            "requests",
            _("Your requests"),
            _("What you have asked of us, and what we answered."),
            partial(_requests, subject_id),
            "requests",
            free_text=["history"],
        ),
    ]


def consents_section(subject_id: UUID) -> Section:
    about = _("Each time that you agreed, withdrew or objected, with what you were told.")
    return Section("consents", _("Your consents"), about, partial(_consents, subject_id), "consents")


def aliases_section(subject_id: UUID) -> Section:
    about = _("Other email addresses, phone numbers and ids that we know to be yours.")
    return Section("aliases", _("Your other ids"), about, partial(_aliases, subject_id), "aliases")


def trail_section(subject: Subject) -> Section:
    about = _("Our audit trail’s entries about you. They hold no words of yours.")
    return Section("audit_trail", _("Everything that happened"), about, partial(_trail, subject), "trail")


def _events(subject: Subject) -> QuerySet[Event]:
    return Event.objects.filter(tenant_id=current_tenant_id(), subject_id__in=subject.all_ids)


def _aliases(subject_id: UUID) -> Iterator[Entry]:
    for alias in Alias.objects.filter(subject_id=subject_id):
        yield {"type": AliasType(alias.type), "value": alias.value, "added_at": alias.created_at}


def _consents(subject_id: UUID) -> Iterator[Entry]:
    records = ConsentRecord.objects.filter(subject_id=subject_id).select_related("notice__purpose")
    for each in records.order_by("created_at").iterator(BATCH):
        yield {
            "id": each.id,
            "at": each.created_at,
            "act": ConsentRecord.Act(each.act),
            "purpose": each.notice.purpose.slug,
            "basis": Basis(each.notice.basis),
            "special_categories": [Category(name) for name in each.categories],
            "notice": {"number": each.notice.number, "text": each.shown_notice},
        }


def _about_recipients() -> str:
    sentences = [_("The assistants and outside models that have had data about you.")]
    if settings.EMBEDDING_URL:
        sentences.append(_("We also send memories and questions to an outside service, to index them."))
    if recipients.may_be_incomplete():
        sentences.append(_("Our oldest records have been removed, so there may have been others before."))
    return " ".join(sentences)


def _recipients(subject: Subject) -> Iterator[Entry]:
    return map(asdict, recipients.of_person(subject.all_ids))


def _uses(subject_id: UUID) -> Iterator[Entry]:
    agents = dict(Agent.objects.values_list("id", "name"))
    traces = Trace.objects.filter(subject_id=subject_id).order_by("created_at", "id")
    for trace in traces.iterator(BATCH):
        yield {
            "id": trace.id,
            "at": trace.created_at,
            "agent": agents.get(trace.agent_id),
            "purpose": trace.purpose,
            "query": trace.query,
            "answer_id": trace.answer_id,
            "memories": [
                {"id": use.memory_id, "version": use.version, "score": use.score, "used": use.used}
                for use in trace.uses
            ],
        }


def _lookups(subject: Subject) -> Iterator[Entry]:
    looks = _events(subject).filter(action__in=[Action.STAFF_LOOKED, Action.APPROVAL_SHOWN])
    for event in looks.filter(actor_type=ActorType.STAFF).order_by("timestamp").iterator(BATCH):
        is_approval = event.action == Action.APPROVAL_SHOWN
        yield {
            "at": event.timestamp,
            "role": event.actor_role,
            "purpose": _Unasked.APPROVAL if is_approval else AccessPurpose(event.details["purpose"]),
            "saw": Shown.RUNS if is_approval else Shown(event.details["shown"]),
        }


def _requests(subject_id: UUID) -> Iterator[Entry]:
    requests = PrivacyRequest.objects.filter(subject_id=subject_id).prefetch_related("steps")
    for request in requests.order_by("created_at"):
        yield {
            "id": request.id,
            "type": PrivacyRequest.Type(request.type),
            "status": PrivacyRequest.Status(request.status),
            "received_on": request.received_on,
            "due_on": request.due_on,
            "history": [
                {"at": step.created_at, "step": RequestStep.Kind(step.kind), "words": step.text}
                for step in request.steps.all()
                if not step.is_internal
            ],
        }


def _trail(subject: Subject) -> Iterator[Entry]:
    agents = dict(Agent.objects.values_list("id", "name"))
    columns = "timestamp", "action", "actor_type", "agent_id", "resource_id"
    rows = _events(subject).order_by("timestamp", "id").values_list(*columns)
    for at, action, actor_type, agent_id, resource_id in rows.iterator(BATCH):
        yield {
            "at": at,
            "action": Action(action),
            "by": ActorType(actor_type),
            "agent": agents.get(agent_id) if agent_id else None,
            "resource_id": resource_id,
        }
