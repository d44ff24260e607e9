"""Answers an agent's question with the memories that it may have, and leaves a trace."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from governance import policy
from governance.actions import action
from governance.actors import AgentActor
from governance.errors import Invalid
from governance.models import Owner, TeamMember
from governance.people.choices import choices_of, choices_on
from governance.people.subjects import ensure_subject, find_subject
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from governance.prepared import prepared
from governance.tenancy import INSTALLATION_ID
from memories.content import MAX_TEXT
from memories.language import embedding, keywords
from memories.recall import traces
from memories.recall.selection import MAX_LIMIT, Allowance, Question, Supply, select
from memories.review import waiting
from memories.search import cache, filtering
from memories.search.index import unit
from memories.search.ranking import Ranking


@dataclass(frozen=True)
class Recollection:
    explanation: traces.Explanation
    conflicts: dict[UUID, list[UUID]]
    waiting: int = 0


@action(Permission.MEMORIES_READ)
def recall(
    actor: AgentActor, question: Question, narrow: Callable[[Supply], Supply] | None = None
) -> Recollection:
    """`narrow` is for a caller that passes on only a part, so that the trace lists that part."""
    _check(actor, question)
    # The model works while the database answers.
    embedding_query = embedding.begin(question.query) if embedding.reads(question.query) else None
    purpose = purpose_for(actor, question.purpose)
    known = find_subject(actor, question.subject) if question.subject is not None else None
    subject_id = known.id if known else actor.subject_id
    parts, owners = [], _owners(actor, subject_id)
    waiting_count = waiting.count_for(subject_id) if subject_id else 0
    terms = dict.fromkeys(keywords.dated_terms(question.query, query=True))

    embedded = embedding_query.result() if embedding_query else None
    direction = unit(embedded.vector) if embedded else None
    for owner in owners:
        with cache.index_of(owner) as index:
            parts.append(index.match(terms, direction))
    choices = choices_on(known) if known else choices_of(subject_id)
    allowance = Allowance(policy.active(), purpose, choices, actor.sensitivities, timezone.now())
    supply = select(Ranking(parts, allowance.now), question, allowance, [owner.id for owner in owners])
    supply = narrow(supply) if narrow else supply

    if subject_id is None and question.subject is not None and (supply.results or supply.standing):
        subject_id = ensure_subject(actor, question.subject).id
    model = embedded.model if embedded else ""
    # What is asked about someone who has said no to the purpose is not ours to keep.
    query = question.query if subject_id and not choices.has_ended(purpose.slug) else None
    explanation = traces.leave(actor, subject_id, purpose.slug, query, model, supply)
    return Recollection(explanation, supply.conflicts, waiting_count)


def _check(actor: AgentActor, question: Question) -> None:
    if question.subject is None and actor.subject_id is None:
        raise Invalid("subject", _("Name the person whom you are recalling for."))
    if not question.query.strip() or len(question.query) > MAX_TEXT:
        raise Invalid("query", _("A query has 1 to %d characters.") % MAX_TEXT)
    filtering.check(question.metadata)
    filtering.check(question.value, "value")
    if not 1 <= question.limit <= MAX_LIMIT:
        raise Invalid("limit", _("Use a number from 1 to %d.") % MAX_LIMIT)


def _owners(actor: AgentActor, subject_id: UUID | None) -> list[Owner]:
    """Return the person, their teams and the wider scopes, leaving out those that never had a memory."""
    return _named_or_teams([subject_id, actor.application_id, actor.tenant_id, INSTALLATION_ID], [subject_id])


@prepared
def _named_or_teams(owner_ids: list[UUID | None], member_ids: list[UUID | None]) -> QuerySet[Owner]:
    owners = Owner.objects.filter(generation__gt=0)
    teams = TeamMember.objects.filter(subject_id__any=member_ids).values("team_id")
    return owners.filter(id__any=owner_ids).union(owners.filter(id__in=teams), all=True)
