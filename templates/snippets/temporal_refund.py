import asyncio
import sys
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.common import RetryPolicy
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.worker import Worker

with workflow.unsafe.imports_passed_through():
    from memsteward_client import AsyncMemsteward

steward = AsyncMemsteward("http://127.0.0.1:8000", "YOUR_KEY")
REFUSALS = ["Conflict", "Forbidden", "Invalid", "NotFound", "Unauthenticated"]
RETRY = RetryPolicy(maximum_interval=timedelta(seconds=10), non_retryable_error_types=REFUSALS)
PATIENTLY = {"start_to_close_timeout": timedelta(minutes=1), "retry_policy": RETRY}


@activity.defn
async def ask(order: str) -> str:
    run = await steward.start_run("refund", subject="alice", external_id=activity.info().workflow_id)
    return (await steward.request_approval(run.id, "refund", order)).id


@activity.defn
async def refund(order: str, approval_id: str) -> str:
    approval = await steward.approval(approval_id)
    if approval.status == "pending":  # Temporal tries again, through any restart
        raise ApplicationError("Waiting for a reviewer", category=ApplicationErrorCategory.BENIGN)
    if approval.status not in {"approved", "used"}:
        return (await steward.cancel_run(approval.run_id)).status
    call_id = (
        approval.call_id
        or (await steward.announce_call("refund", order, run_id=approval.run_id, approval_id=approval_id)).id
    )
    print(f"Refunding {order}, with the idempotency key {call_id}")
    await steward.report_result(call_id)
    run = await steward.run(approval.run_id)
    return (run if run.finished_at else await steward.change_run(run, status="completed")).status


@workflow.defn
class Refund:
    @workflow.run
    async def run(self, order: str) -> str:
        approval_id = await workflow.execute_activity(ask, order, **PATIENTLY)
        return await workflow.execute_activity(refund, args=[order, approval_id], **PATIENTLY)


async def main(address: str = "127.0.0.1:7233", order: str = "order/42") -> None:
    temporal = await Client.connect(address)
    async with Worker(temporal, task_queue="refunds", workflows=[Refund], activities=[ask, refund]):
        print(await temporal.execute_workflow(Refund.run, order, id=order, task_queue="refunds"))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
