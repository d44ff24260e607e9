"""Runs that finish, wait, stall and are undone, and a conversation that is still going on."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance import reviews
from governance.actors import AgentActor
from memsteward.demo.company import ADMIN, HELPDESK, PERSON, REVIEWER
from memsteward.demo.stage import Stage, Story
from workflows.models.runs import Approval, Run
from workflows.state.context.building import Wish, build_context
from workflows.state.runs import approvals, lifecycle, steps, tool_calls, tool_rules
from workflows.state.runs.approvals import Act
from workflows.state.sessions import opening, turns, values
from workflows.state.sessions.turns import NewTurn


class _Task:
    def __init__(self, agent: AgentActor, workflow: str, person: str, resource: str) -> None:
        self.agent = agent
        self.run = lifecycle.start_run(
            agent, lifecycle.NewRun(workflow=workflow, subject=person, resource=resource)
        )[0]

    def step(self, name: str, **report: Any) -> None:
        self.run = steps.report_step(
            self.agent, self.run.id, self.run.version, steps.StepReport(name=name, **report)
        )

    def ask(self, act: Act, note: str) -> Approval:
        return approvals.request_approval(self.agent, self.run.id, act, note, timedelta(days=7))[0]

    def end(self, status: Run.Status) -> None:
        lifecycle.change_run(self.agent, self.run.id, self.run.version, {"status": status})


def tasks_and_approvals(stage: Stage) -> Story:
    yield 6
    admin = stage.staff(ADMIN)
    tool_rules.set_rule(admin, "grant_access", "approval_required", team="platform")
    tool_rules.set_rule(admin, "billing.*", "approval_required")
    tool_rules.set_rule(admin, "shell", "deny")

    done, act, approval = _ask_for_access(stage, "omar.example", "dashboards/support-queue")
    yield 5
    reviews.approve_review(stage.staff(REVIEWER), approval.id, approval.review.digest)
    outcome = tool_calls.Outcome("succeeded")
    call = tool_calls.report_call(done.agent, tool_calls.NewCall(act=act, approval_id=approval.id))
    tool_calls.report_result(done.agent, call.id, outcome)
    done.step("grant", compensation={"tool": "revoke_access"})
    done.end(Run.Status.COMPLETED)

    yield 2
    order = _Task(stage.agent(HELPDESK), "order_laptop", "jonas.mock", "orders/5120")
    order.step("reserve_stock", compensation={"tool": "release_stock", "item": "LT-14"})
    order.step("book_courier", compensation={"tool": "cancel_courier", "booking": "C-881"})
    for _attempt in range(3):
        order.step("charge_cost_centre", status="failed", error="Cost centre 4400 is closed.")
    order.end(Run.Status.FAILED)
    steps.report_compensation(order.agent, order.run.id, "book_courier", "done")

    yield 1
    _Task(stage.agent(HELPDESK), "export_tickets", "mei.placeholder", "exports/march").step(
        "collect", status="running"
    )

    yield 0
    waiting, _act, approval = _ask_for_access(stage, PERSON, "dashboards/revenue")
    _chat(waiting.agent, waiting, approval)


def _ask_for_access(stage: Stage, person: str, dashboard: str) -> tuple[_Task, Act, Approval]:
    today = timezone.localdate()
    friday = today + timedelta(days=(4 - today.weekday()) % 7 or 7)
    act = Act("grant_access", dashboard, {"person": person, "role": "viewer", "until": friday.isoformat()})
    task = _Task(stage.agent(HELPDESK), "dashboard_access", person, dashboard)
    task.step("plan", checkpoint=act.arguments)
    return task, act, task.ask(act, "They need the figures for the quarterly review on Friday.")


def _chat(agent: AgentActor, task: _Task, approval: Approval) -> None:
    session = opening.open_session(agent, opening.Opening(subject=PERSON))[0]
    latest = "Thanks. Just for today, send me updates by chat and not by email."
    said = [
        NewTurn("user", "Can I see the revenue dashboard until Friday? I need it for the quarterly review."),
        NewTurn("tool", '{"dashboard": "revenue", "needs_approval": true}', tool="look_up_dashboard"),
        NewTurn("assistant", "That needs approval, so I have asked for it.", approval_id=approval.id),
        NewTurn("user", latest),
    ]
    turns.append_turns(agent, session.id, said)
    values.set_value(agent, session.id, "updates", "By chat, not by email")
    build_context(agent, Wish(subject=PERSON, query=latest, session=session.id, run=task.run.id, limit=3))
