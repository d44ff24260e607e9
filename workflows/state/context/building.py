"""Builds a context: gathers from each store, fits that into the budget, and leaves a trace."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import policy
from governance.actions import action
from governance.actors import AgentActor
from governance.errors import Invalid, NotFound
from governance.events import record
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from memories.access.masking import holds_special_categories
from memories.models import Trace
from memories.recall.recalling import recall
from memories.recall.selection import Question, count_tokens
from memories.recall.traces import Explanation
from workflows.models.contexts import ContextTrace
from workflows.models.runs import Run
from workflows.models.sessions import Session, Turn
from workflows.state import content, custody
from workflows.state.context import layout, pieces
from workflows.state.context.assembly import Assembly, Dropped, Why
from workflows.state.context.layout import Piece, Section
from workflows.state.context.pieces import Passage
from workflows.state.runs import access as runs
from workflows.state.sessions import access as sessions
from workflows.state.sessions import hindsight, reading
from workflows.state.sessions.reading import Strategy

MAX_TOKENS = 2_000_000
MAX_PASSAGES = 100
MAX_TEXT_BYTES = 256 * 1024
MAX_SOURCE_BYTES = 2000
_CHEAPEST_TURN = 8  # tokens, which no line of history comes below


@dataclass(frozen=True, kw_only=True, repr=False)
class Wish:
    subject: str | None = None
    query: str
    max_tokens: int = 2000
    session: UUID | None = None
    run: UUID | None = None
    strategy: str = Strategy.WINDOW
    last: int = reading.WINDOW
    passages: Sequence[Passage] = ()
    include_query: bool = True
    purpose: str | None = None
    limit: int = 10
    tags: Collection[str] = ()


@dataclass(frozen=True, repr=False)
class Context:
    text: str
    tokens: int
    trace_id: UUID
    sections: dict[Section, list[Piece]]
    dropped: list[Dropped]


@action(Permission.STATE_READ)
def build_context(actor: AgentActor, wish: Wish) -> Context:
    subject_id, session, run = _sources(actor, wish)
    actor, purpose = runs.within(actor, run), _purpose(actor, wish, session)
    assembly = _gather(actor, wish, session, run)

    if (session and session.is_clean) or not actor.can(Permission.MEMORIES_READ):
        why = Why.CLEAN_SESSION if session and session.is_clean else Why.NOT_PERMITTED
        assembly.dropped.append(Dropped(Section.MEMORIES, why))
        assembly.fit()
        trace = _bare_trace(actor, subject_id, purpose)
    else:
        question = Question(
            subject=wish.subject, query=wish.query, limit=wish.limit, purpose=purpose, tags=wish.tags
        )
        trace = recall(actor, question, assembly.fit_with).explanation.trace

    text = layout.render(assembly.taken)
    sections = {section: assembly.taken[section] for section in Section if assembly.taken[section]}
    context = Context(text, count_tokens(text), trace.id, sections, assembly.dropped)
    _leave_trace(actor, trace, wish, context)
    return context


def _sources(actor: AgentActor, wish: Wish) -> tuple[UUID | None, Session | None, Run | None]:
    """Another person's session or run looks missing, so a slip in the caller cannot mix two people."""
    if wish.subject is None and actor.subject_id is None:
        raise Invalid("subject", _("Name the person whom the context is for."))
    person = find_subject(actor, wish.subject) if wish.subject is not None else None
    subject_id = person.id if person else actor.subject_id
    session = sessions.access_session(actor, wish.session) if wish.session else None
    run = runs.access_run(actor, wish.run) if wish.run else None
    if any(each and each.subject_id not in {subject_id, None} for each in (session, run)):
        raise NotFound
    return subject_id, session, run


def _purpose(actor: AgentActor, wish: Wish, session: Session | None) -> str:
    if session and wish.purpose not in {None, session.purpose}:
        raise Invalid("purpose", _("The session is for the purpose %s.") % session.purpose)
    return session.purpose if session else purpose_for(actor, wish.purpose).slug


def _gather(actor: AgentActor, wish: Wish, session: Session | None, run: Run | None) -> Assembly:
    assembly, said = Assembly(wish.max_tokens), content.said("query", wish.query, MAX_TEXT_BYTES)
    if wish.include_query:
        assembly.offered[Section.NOW] = [pieces.of_message(said)]
    if session and custody.has_ended(session.subject_id, session.purpose):
        assembly.dropped.append(Dropped(Section.HISTORY, Why.PURPOSE_ENDED))
    elif session:
        _offer_session(actor, assembly, wish, session, said)
    if run and custody.has_ended(run.subject_id, custody.purpose_of(actor, run.purpose)):
        assembly.dropped.append(Dropped(Section.RUN, Why.PURPOSE_ENDED))
    elif run:
        assembly.offered[Section.RUN] = [pieces.of_run(runs.with_parts(run))]
    assembly.offered[Section.PASSAGES] = pieces.of_passages(
        [
            Passage(
                content.screened("passages", each.text, MAX_TEXT_BYTES),
                content.screened("passages", each.source, MAX_SOURCE_BYTES),
            )
            for each in wish.passages
        ]
    )
    return assembly


def _offer_session(actor: AgentActor, assembly: Assembly, wish: Wish, session: Session, said: str) -> None:
    if wish.strategy == Strategy.FULL:
        # Turns that could not possibly fit are not worth fetching.
        history = reading.history_of(actor, session, Strategy.WINDOW, wish.max_tokens // _CHEAPEST_TURN + 1)
        assembly.drop(Section.HISTORY, Why.OVER_BUDGET, history.omitted)
    else:
        history = reading.history_of(actor, session, Strategy(wish.strategy), wish.last)
        assembly.drop(Section.HISTORY, Why.OUTSIDE_WINDOW, history.omitted)
    turns = history.turns[::-1]
    if turns and turns[0].role == Turn.Role.USER and turns[0].content.strip() == said.strip():
        del turns[0]  # the caller appended the current message before asking
    taken_back = hindsight.retractions_in(session, turns)
    assembly.offered[Section.HISTORY] = [
        pieces.of_turn(turn) for turn in hindsight.applied(taken_back, turns)
    ]
    assembly.offered[Section.SUMMARY] = pieces.of_summary(history.summary) if history.summary else []
    values = sessions.values_of(session).order_by("-updated_at")
    assembly.offered[Section.VALUES] = [pieces.of_value(row) for row in values]


def trace_behind(explanation: Explanation) -> ContextTrace | None:
    """Its sources are left out for a reader who may not see the query, and if they are sensitive."""
    context = ContextTrace.objects.filter(trace=explanation.trace).first()
    if context and (explanation.query is None or holds_special_categories(context.sources)):
        context.sources = None
    return context


def _bare_trace(actor: AgentActor, subject_id: UUID | None, purpose: str) -> Trace:
    """With no recall to explain, the query is not kept."""
    return Trace.objects.create(
        agent_id=actor.id,
        subject_id=subject_id,
        purpose=purpose,
        correlation_id=actor.correlation_id,
        policy_version=policy.active().version,
    )


def _leave_trace(actor: AgentActor, trace: Trace, wish: Wish, context: Context) -> None:
    sources = [piece.data["source"] for piece in context.sections.get(Section.PASSAGES, ())]
    ContextTrace.objects.create(
        trace=trace,
        session_id=wish.session,
        run_id=wish.run,
        strategy=wish.strategy,
        max_tokens=wish.max_tokens,
        tokens=context.tokens,
        included={section: [piece.ref for piece in taken] for section, taken in context.sections.items()},
        dropped=[asdict(each) for each in context.dropped],
        sources=sources if sources and trace.query else None,  # kept on the same terms as the query
    )
    record(
        actor,
        Action.CONTEXT_BUILT,
        trace,
        subject_id=trace.subject_id,
        purpose=trace.purpose,
        session_id=wish.session,
        run_id=wish.run,
        tokens=context.tokens,
        sections={section.value: len(taken) for section, taken in context.sections.items()},
    )
