"""Answers an agent's question with the memories that it may have, and leaves a trace."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import AgentActor
from governance.errors import Invalid
from governance.people.subjects import ensure_subject
from governance.people.teams import named_team
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from memories.access.allowance import Allowance
from memories.content import MAX_TEXT
from memories.language import day_terms, embedding, search_terms, sentences
from memories.recall import traces
from memories.recall.facts import load_facts
from memories.recall.selection import MAX_LIMIT, Question, Supply, select
from memories.screening import meaning
from memories.search import cache, filtering
from memories.search.ranking import Ranking


@dataclass(frozen=True)
class Recollection:
    explanation: traces.Explanation
    conflicts: dict[UUID, list[UUID]]
    waiting: int = 0


@action(Permission.MEMORIES_READ, savepoint=False)
def recall(
    actor: AgentActor, question: Question, narrow: Callable[[Supply], Supply] | None = None
) -> Recollection:
    """`narrow` is for a caller that passes on only a part, so that the trace lists that part."""
    question = with_checked_filters(actor, question)
    _check(question)
    asked = day_terms.asked_in(question.query, timezone.localdate())
    wanted = asked.rest if asked else question.query
    embedding.read_ahead(wanted)  # all that can do without the encoder comes first
    facts = load_facts(actor, question.subject, timezone.now())
    context, subject_id = facts.context, facts.subject_id
    purpose, choices = purpose_for(actor, question.purpose, context.purposes), context.choices(subject_id)
    terms = dict.fromkeys(search_terms.words_and_dates(wanted, query=True))
    by_words = [index.match(terms, asked) for index in cache.indexes_of(facts.owners)]
    with_conflicts = [owner.id for owner in facts.owners] if facts.has_conflicts else []
    query = traces.without_secrets(question.query)

    embedded = embedding.embed_query(wanted) if embedding.reads(wanted) else None
    overview = not asked and sentences.is_prose(wanted) and meaning.holds("overview", wanted)
    parts = [each.with_meaning(embedded) for each in by_words]
    allowance = Allowance(context.policy, purpose, choices, actor.sensitivities, timezone.now())
    supply = select(Ranking(parts, allowance.now, overview=overview), question, allowance, with_conflicts)
    supply = narrow(supply) if narrow else supply

    if subject_id is None and question.subject is not None and (supply.results or supply.standing):
        subject_id = ensure_subject(actor, question.subject).id
    model = embedded.model if embedded else ""
    # What is asked about someone who has said no to the purpose is not ours to keep.
    kept = query if subject_id and not choices.has_ended(purpose.slug) else None
    explanation = traces.leave(actor, subject_id, allowance, kept, model, supply)
    return Recollection(explanation, supply.conflicts, facts.waiting)


def with_checked_filters(actor: AgentActor, question: Question) -> Question:
    if question.subject is None and actor.subject_id is None:
        raise Invalid("subject", _("Name the person whom you are recalling for."))
    filtering.check(question.metadata)
    filtering.check(question.value, "value")
    return question if question.team is None else replace(question, owner_id=named_team(question.team).id)


def _check(question: Question) -> None:
    if not question.query.strip() or len(question.query) > MAX_TEXT:
        raise Invalid("query", _("A query has 1 to %d characters.") % MAX_TEXT)
    if not 1 <= question.limit <= MAX_LIMIT:
        raise Invalid("limit", _("Use a number from 1 to %d.") % MAX_LIMIT)
