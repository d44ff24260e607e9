"""What each store contributes to a context. Every piece says where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from governance.vocabulary import Scope
from memories.search.ranking import Hit
from workflows.models.runs import Run, Step
from workflows.models.sessions import SessionValue, Turn
from workflows.state.context.layout import Piece
from workflows.state.sessions.summaries import Summary

_LATEST = 20  # of a run's steps and approvals


@dataclass(frozen=True, repr=False)
class Passage:
    text: str
    source: str


def of_message(text: str) -> Piece:
    return Piece(0, {"source": "user", "text": text}, can_be_cut=True)


def of_value(row: SessionValue) -> Piece:
    return Piece(str(row.id), {"source": "session", "name": row.name, "value": row.value})


def of_turn(turn: Turn) -> Piece:
    extras = {
        "tool": turn.tool,
        "ref": turn.ref,
        "cites": turn.citations,
        "approval": turn.approval_id and str(turn.approval_id),
    }
    data = {"source": turn.role, "turn": turn.position, **_present(extras), "text": turn.words}
    return Piece(turn.position, data, can_be_cut=True)


def of_summary(summary: Summary) -> list[Piece]:
    source = f"summary by the model {summary.model}" if summary.model else "summary of quoted excerpts"
    text = Piece(
        summary.through, {"source": source, "through_turn": summary.through, "text": summary.text}, True
    )
    # An approval matters more than a citation, and of either kind a later one more than an earlier.
    references = sorted(summary.references, key=lambda each: (each.approval_id is None, -each.position))
    return [
        text,
        *(
            Piece(
                f"turn:{each.position}",
                {"source": f"turn {each.position}"}
                | _present({"approval": each.approval_id and str(each.approval_id), "cites": each.citation}),
            )
            for each in references
        ),
    ]


def of_run(run: Run) -> Piece:
    """Describe a run without its checkpoint, outputs, errors and arguments, which may hold tool output."""
    done = [step.name for step in run.steps.all() if step.status == Step.Status.COMPLETED]
    extras = {
        "resource": run.resource,
        "current_step": run.current_step,
        "completed_steps": done[-_LATEST:],
        "retries": run.retries,
        "timed_out": run.timed_out,
        "approvals": [{"tool": each.tool, "status": each.status} for each in run.approvals.all()][-_LATEST:],
        "to_undo": [step.name for step in run.compensations if step.undo != Step.Undo.DONE][:_LATEST],
    }
    data = {"source": "run record", "workflow": run.workflow, "status": run.status, **_present(extras)}
    return Piece(f"{run.id}/{run.version}", data)


def of_memory(hit: Hit, *, is_disputed: bool) -> Piece:
    memory = hit.memory
    extras = {
        "valid_until": memory.valid_until and memory.valid_until.date().isoformat(),
        "scope": memory.scope != Scope.USER and memory.scope,
        "unverified": not memory.verified,
        "disputed": is_disputed,
        "probably_outdated": hit.outdated_by is not None,
    }
    date = memory.observed_at.date().isoformat()
    return Piece(
        str(memory.id), {"source": memory.source, "date": date, **_present(extras), "text": memory.text}
    )


def of_passages(passages: Sequence[Passage]) -> list[Piece]:
    return [
        Piece(index, {"source": each.source, "text": each.text}, can_be_cut=True)
        for index, each in enumerate(passages)
    ]


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
