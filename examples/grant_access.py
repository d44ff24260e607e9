"""An agent is asked for dashboard access until Friday. It waits for approval, and grants that once.

    MEMSTEWARD_KEY=... python examples/grant_access.py ticket-7 lena.sample

The key needs state:read, state:write and audit:write. Kill the program whenever you like and start it again
with the same ticket: it keeps nothing itself, and goes on from what its run says.
"""

import argparse
import os
import sqlite3
import sys
import time
from contextlib import closing
from datetime import datetime, timedelta
from typing import Any

import httpx

TOOL, DASHBOARD = "grant_access", "dashboards/revenue"

Json = dict[str, Any]


class Agent:
    def __init__(self, api: httpx.Client, ticket: str, person: str) -> None:
        self.api, self.person = api, person
        # Starting and resuming are one call: a known external_id gives back its run.
        self.run = self.send(
            "POST",
            "/runs",
            workflow="dashboard_access",
            subject=person,
            resource=DASHBOARD,
            external_id=ticket,
            correlation_id=ticket,
        )
        self.path = f"/runs/{self.run['id']}"

    def work(self, database: str) -> str:
        """Take the run to its end, and return its status."""
        if self.run["finished_at"]:
            return str(self.run["status"])
        if "plan" not in self.run["completed_steps"]:
            # Saved, so that a process that resumes on Saturday does not work out another Friday.
            self.step("plan", checkpoint={"person": self.person, "role": "viewer", "until": coming_friday()})
        action = {"tool": TOOL, "resource": DASHBOARD, "arguments": self.run["checkpoint"]}

        if "grant" not in self.run["completed_steps"]:
            approval = self.wait_for_decision(action)
            if approval["status"] not in {"approved", "used"}:
                return self.end("failed", error=f"The approval is {approval['status']}.")
            self.act(action, approval, database)
            self.step("grant", compensation={"tool": "revoke_access", "resource": DASHBOARD})
        return self.end("completed", result=action["arguments"])

    def wait_for_decision(self, action: Json) -> Json:
        if self.run["approvals"]:
            approval: Json = self.run["approvals"][-1]
        else:
            note = f"{self.person} asked: Can I see the revenue dashboard until Friday?"
            approval = self.send("POST", f"{self.path}/approvals", **action, note=note)
        if approval["status"] == "pending":
            say(f"Waiting for approval: {self.api.base_url.join('/console/reviews/' + approval['id'])}")
        while approval["status"] == "pending":
            time.sleep(0.5)
            approval = self.send("GET", f"/approvals/{approval['id']}")
        return approval

    def act(self, action: Json, approval: Json, database: str) -> None:
        if approval["call_id"]:  # an earlier process got this far, and may or may not have acted
            call = self.send("GET", f"/tool-calls/{approval['call_id']}")
        else:
            call = self.send("POST", "/tool-calls", **action, run=self.run["id"], approval=approval["id"])
        if call["status"] == "started":
            say(f"Granting access, as call {call['id']}")
            grant_access(database, call["id"], **action["arguments"])
            self.send("POST", f"/tool-calls/{call['id']}/result", status="succeeded")

    def step(self, name: str, **fields: Any) -> None:
        self.run = self.send("POST", f"{self.path}/steps", version=self.run["version"], name=name, **fields)

    def end(self, status: str, **fields: Any) -> str:
        self.run = self.send("PATCH", self.path, version=self.run["version"], status=status, **fields)
        return status

    def send(self, method: str, path: str, **body: Any) -> Json:
        response = self.api.request(method, path, json=body or None)
        reply: Json = response.json()
        if response.is_error:
            sys.exit(f"{reply['code']}: {reply['detail']}")
        return reply


def grant_access(database: str, call_id: str, person: str, role: str, until: str) -> None:
    """Stands for the dashboard's own API. The call's id is its idempotency key, so a repeat does nothing."""
    with closing(sqlite3.connect(database, timeout=30)) as dashboard, dashboard:
        dashboard.execute("CREATE TABLE IF NOT EXISTS grants (call_id PRIMARY KEY, person, role, until)")
        dashboard.execute("INSERT OR IGNORE INTO grants VALUES (?, ?, ?, ?)", (call_id, person, role, until))


def coming_friday() -> str:
    today = datetime.now().astimezone().date()
    return (today + timedelta(days=(4 - today.weekday()) % 7)).isoformat()


def say(words: str) -> None:
    print(words, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ticket")
    parser.add_argument("person")
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument("--database", default="dashboard.sqlite3", help="where the stand-in keeps its grants")
    given = parser.parse_args()
    key = os.environ.get("MEMSTEWARD_KEY") or parser.error("set MEMSTEWARD_KEY to an agent's key")
    with httpx.Client(
        base_url=f"{given.url}/api/v1", headers={"Authorization": f"Bearer {key}"}, timeout=30
    ) as api:
        status = Agent(api, given.ticket, given.person).work(given.database)
    say(f"The run is {status}.")
    sys.exit(status != "completed")


if __name__ == "__main__":
    main()
