"""The five tools. None takes a person: a model must not be able to choose whose memory it opens."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from governance.actors import AgentActor
from governance.errors import Invalid, NotFound, Refusal
from governance.people.subjects import find_subject
from governance.people.teams import all_teams, teams_of
from governance.permissions import Permission
from governance.vocabulary import Scope, Source
from memories.access import reading
from memories.access.loaders import access_memory, snapshots_for, with_status
from memories.admission.drafts import Address, Draft
from memories.content import MAX_KEY, MAX_TEXT, Content
from memories.lifecycle import deletion
from memories.recall import recalling
from memories.recall.selection import MAX_LIMIT, Question
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind, Outcome, Status
from memories.writing import writes
from memories.writing.outcomes import Admission
from memsteward.web.paging import page_of
from memsteward.web.strict import Boolean, Choice, Id, Integer, Object, String

_SOURCES = [Source.USER_STATEMENT, Source.MODEL_INFERENCE, Source.TOOL_OUTPUT, Source.DOCUMENT]
# For the model, which would otherwise take any id for success.
_MEANINGS = {
    Outcome.STORED: "It is remembered.",
    Outcome.DUPLICATE: "It was remembered already.",
    Outcome.PENDING_REVIEW: "Not in use yet: it waits for review, and may be turned down. Tell the person.",
    Outcome.PENDING_CONSENT: "Not in use yet: it waits for the person to agree, in their portal. Tell them.",
}
_STILL_WAITS = "Not in use yet: the same was sent before, and still waits for a decision. Tell the person."


@dataclass(frozen=True, repr=False)
class Caller:
    agent: AgentActor
    subject: str | None  # None where the key is bound to the person

    def confined(self) -> AgentActor:
        """Return the agent as if its key were bound to the person, for reaching a memory by its id."""
        if self.subject is None:
            return self.agent
        person = find_subject(self.agent, self.subject)
        if person is None:
            raise NotFound
        return replace(self.agent, subject_id=person.id)


@dataclass(frozen=True)
class Tool:
    run: Callable[..., dict[str, Any]]
    arguments: type[Object]
    needs: Permission
    description: str  # for the model, so it is not translated
    read_only: bool = False
    destructive: bool = False


class Wording(Object):
    text = String(max_length=MAX_TEXT, help_text="One self-contained statement, such as “Lives in Lisbon”")
    source = Choice(  # type: ignore[assignment]
        [source.value for source in _SOURCES],
        required=False,
        help_text="Where it comes from. user_statement is only for what the person said in so many words",
    )


class Remembering(Wording):
    kind = Choice(Kind.values, required=False)
    key = String(required=False, max_length=MAX_KEY, help_text="A later memory with this key replaces it")
    team = String(
        required=False,
        help_text="A team’s name, to propose this as knowledge for the whole team instead of keeping it "
        "privately. Only when the person wants it shared. It is used once a reviewer has approved it",
    )


class Correcting(Wording):
    id = Id(help_text="From recall or list")


class Recalling(Object):
    query = String(max_length=MAX_TEXT, help_text="The question or the task at hand")
    limit = Integer(default=10, min_value=1, max_value=MAX_LIMIT)


class Listing(Object):
    cursor = String(required=False, help_text="`next_cursor` of the page before")
    limit = Integer(default=50, min_value=1, max_value=200)


class Forgetting(Object):
    id = Id(help_text="From recall or list")
    block_relearning = Boolean(default=False, help_text="The person never wants this remembered again")


def remember(
    caller: Caller, text: str, source: str = Source.MODEL_INFERENCE, team: str | None = None, **more: Any
) -> dict[str, Any]:
    draft = Draft(Content(text), Source(source)).changed(**more)
    address = Address(subject=caller.subject)
    if team:
        address = replace(address, scope=Scope.TEAM, team=_team(caller, team))
    return _admitted(writes.remember(caller.agent, address, draft, shows=False))


def recall(caller: Caller, query: str, limit: int) -> dict[str, Any]:
    recollection = recalling.recall(caller.agent, Question(subject=caller.subject, query=query, limit=limit))
    explanation = recollection.explanation
    return {
        "memories": [
            _shown(each.memory) | {"outdated_by": each.use.outdated_by and str(each.use.outdated_by)}
            for each in [*explanation.results, *explanation.standing]
            if each.memory and each.memory.content
        ],
        "trace_id": str(explanation.trace.id),
    }


def list_memories(caller: Caller, limit: int, cursor: str | None = None) -> dict[str, Any]:
    with reading.listing(caller.agent, caller.subject, None) as memories:
        page = page_of(with_status(memories, Status.ACTIVE), cursor, limit)
    snapshots = reading.note_reading(caller.agent, snapshots_for(caller.agent, page.rows))
    return {"memories": [_shown(each) for each in snapshots if each.content], "next_cursor": page.next_cursor}


def correct(caller: Caller, id: Any, text: str, source: str | None = None) -> dict[str, Any]:
    changes = {"text": text} | ({"source": Source(source)} if source else {})
    return _admitted(writes.correct(caller.confined(), id, changes, shows=False))


def forget(caller: Caller, id: Any, block_relearning: bool) -> dict[str, Any]:
    agent = caller.confined()
    with access_memory(agent, id) as memory:
        if memory.is_shared and memory.status == Status.ACTIVE:
            raise Refusal(
                _("This memory is shared with others, so an admin has to delete it."), code="shared"
            )
    deletion.delete_memory(agent, id, block_relearning=block_relearning)
    return {"id": str(id), "outcome": "deleted"}


def _team(caller: Caller, name: str) -> str:
    """A model has heard a team's name from the person, and cannot know its slug."""
    teams = list(all_teams())
    by_slug = [each for each in teams if each.slug == name]
    if len(named := by_slug or [each for each in teams if each.name.casefold() == name.casefold()]) == 1:
        return named[0].slug
    person = find_subject(caller.agent, caller.subject) if caller.subject else None
    person_id = person.id if person else caller.agent.subject_id
    theirs = ", ".join(each.slug for each in teams_of(person_id)) if person_id else ""
    raise Invalid("team", _("That names no one team. The person’s teams are: %s.") % (theirs or _("none")))


def _admitted(admission: Admission) -> dict[str, Any]:
    reasons = [reason.message for reason in admission.reasons]
    if admission.outcome in {Outcome.REJECTED, Outcome.OUTDATED}:
        raise Refusal(" ".join([_("It was not kept."), *reasons]), code=admission.outcome)
    meaning = _STILL_WAITS if admission.still_waits else _MEANINGS[admission.outcome]
    return {
        "id": str(admission.memory_id),
        "outcome": admission.outcome,
        "meaning": meaning,
        "notes": reasons,
    }


def _shown(memory: Snapshot) -> dict[str, Any]:
    return {
        "id": str(memory.id),
        "text": memory.text,
        "kind": memory.kind,
        "scope": memory.scope,
        "source": memory.source,
        "verified": memory.verified,
        "as_of": memory.observed_at.date().isoformat(),
    }


TOOLS = {
    "remember": Tool(
        remember,
        Remembering,
        Permission.MEMORIES_WRITE,
        "Keep a lasting fact or preference about the person. Secrets and passing details are refused, and "
        "some things wait for the person’s agreement. With `team`, it is a proposal that waits for review.",
    ),
    "recall": Tool(
        recall,
        Recalling,
        Permission.MEMORIES_READ,
        "Find what is remembered about the person, or shared with them, that bears on a query.",
        read_only=True,
    ),
    "list": Tool(
        list_memories,
        Listing,
        Permission.MEMORIES_READ,
        "List what is remembered about the person, newest first.",
        read_only=True,
    ),
    "correct": Tool(correct, Correcting, Permission.MEMORIES_WRITE, "Replace the text of one memory."),
    "forget": Tool(
        forget,
        Forgetting,
        Permission.MEMORIES_DELETE,
        "Delete one memory for good, when the person asks for that.",
        destructive=True,
    ),
}
