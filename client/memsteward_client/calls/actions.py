"""What an agent does with its tools: asking policy, asking a reviewer, and reporting the call."""

import time
from collections.abc import Mapping
from typing import Any, Literal

from memsteward_client.plans import Plan, Request, ask, given, route
from memsteward_client.state_types import Approval, ToolCall

Decision = Literal["allow", "deny", "approval_required"]


def check_tool(tool: str, *, run_id: str | None = None) -> Plan[Decision]:
    decision: Decision = (yield Request("POST", "tool-checks", given(tool=tool, run=run_id)))["decision"]
    return decision


def request_approval(
    run_id: str,
    tool: str,
    resource: str,
    arguments: Mapping[str, Any] | None = None,
    *,
    note: str | None = None,
    expires_in: int | None = None,
) -> Plan[Approval]:
    """Ask for approval of exactly this action. Asking again gives the same approval."""
    body = given(tool=tool, resource=resource, arguments=arguments, note=note, expires_in=expires_in)
    return ask(Approval, Request("POST", route("runs", run_id, "approvals"), body))


def approval(approval_id: str) -> Plan[Approval]:
    return ask(Approval, Request("GET", route("approvals", approval_id)))


def wait_for_approval(approval_id: str, *, timeout: float | None = None, every: float = 2) -> Plan[Approval]:
    """Return it once it is no longer pending, or after `timeout` seconds. Check its `status`."""
    started = time.monotonic()
    while True:
        current = yield from approval(approval_id)
        left = every if timeout is None else started + timeout - time.monotonic()
        if current.status != "pending" or left <= 0:
            return current
        yield min(every, left)


def withdraw_approval(approval_id: str) -> Plan[Approval]:
    return ask(Approval, Request("POST", route("approvals", approval_id, "withdraw")))


def announce_call(
    tool: str,
    resource: str | None = None,
    arguments: Mapping[str, Any] | None = None,
    *,
    run_id: str | None = None,
    approval_id: str | None = None,
    subject: str | None = None,
    undoes: str | None = None,
    idempotency_key: str | None = None,
) -> Plan[ToolCall]:
    """Call the tool only if this returns. It uses up the approval."""
    body = given(tool=tool, resource=resource, arguments=arguments, subject=subject, undoes=undoes)
    body |= given(run=run_id, approval=approval_id)
    return ask(ToolCall, Request("POST", "tool-calls", body, idempotency_key=idempotency_key))


def report_result(call_id: str, output: Any = None, *, failed: bool = False) -> Plan[ToolCall]:
    """Reporting the same result again changes nothing."""
    body = given(status="failed" if failed else "succeeded", output=output)
    path = route("tool-calls", call_id, "result")
    return ask(ToolCall, Request("POST", path, body, idempotency_key=path))
