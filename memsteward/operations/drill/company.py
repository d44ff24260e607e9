"""The drill's made-up company, and its way to the site: real requests, served in this process."""

from typing import Any

import httpx
from django.core.handlers.wsgi import WSGIHandler

from governance import jobs
from governance.actors import SystemActor
from governance.agents.registry import AgentSpec
from governance.models import Tenant
from governance.permissions import AGENT_PERMISSIONS, Role
from governance.policy.purposes import PurposeSpec
from governance.staff.members import Duties
from memsteward.config.environment import SetupError
from workflows import periodic
from workflows.provisioning import AgentPlan, Plan, StaffPlan, provision

AGENT, ADMIN, OFFICER = "agent", "admin@drill.example", "officer@drill.example"
PURPOSES = ["personalization", "newsletter"]
_PLAN = Plan(
    slug="drill",
    purposes=[PurposeSpec(slug=slug) for slug in PURPOSES],
    staff=[
        StaffPlan(email=ADMIN, duties=Duties(roles=[Role.ADMIN]), key=True),
        StaffPlan(email=OFFICER, duties=Duties(roles=[Role.COMPLIANCE]), key=True),
    ],
    agents=[AgentPlan(spec=AgentSpec(slug=AGENT, permissions=AGENT_PERMISSIONS, purposes=PURPOSES))],
)


class Caller:
    def __init__(self, key: str) -> None:
        self.key = key
        self._client = httpx.Client(
            transport=httpx.WSGITransport(WSGIHandler()),
            base_url="http://127.0.0.1/api/v1",
            headers={"Authorization": f"Bearer {key}"},
        )

    def status(self, method: str, path: str, **body: Any) -> int:
        return self._client.request(method, path, json=body or None).status_code

    def call(self, method: str, path: str, /, **body: Any) -> Any:
        reply = self._client.request(method, path, json=body or None)
        if not reply.is_success:
            raise SetupError(
                f"The drill could not go on: {method} {path} gave {reply.status_code}. {reply.text}"
            )
        return reply.json() if reply.content else None

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def post(self, path: str, /, **body: Any) -> Any:
        return self.call("POST", path, **body)


class Company:
    def __init__(self) -> None:
        keys = provision(_PLAN)
        self.system = SystemActor(tenant_id=Tenant.objects.get(slug=_PLAN.slug).id)
        self.agent, self.admin, self.officer = (Caller(keys[name]) for name in (AGENT, ADMIN, OFFICER))
        store = {"kind": "manual", "settings": {"instructions": "Look in the cabinet"}}
        self.admin.post("/connections", name="Paper files", **store)

    def remember(self, subject: str, text: str, **fields: Any) -> str:
        reply = self.agent.post(
            "/memories", subject=subject, text=text, source={"type": "user_statement"}, **fields
        )
        return str(reply["memory"]["id"])

    def recalled(self, subject: str, query: str) -> set[str]:
        reply = self.agent.post("/recall", subject=subject, query=query)
        return {each["id"] for each in reply["results"] + reply["standing"]}

    def request(self, type: str, subject: str) -> str:
        """Enter and approve a request, and let it run until it waits for the paper files."""
        filing = {"type": type, "subject": subject, "details": f"This is {subject}, writing about my data"}
        request_id = str(self.officer.post("/privacy-requests", **filing)["id"])
        self.officer.post(f"/privacy-requests/{request_id}/approve")
        self.work()
        return request_id

    def confirm_paper_files(self, request_id: str, **findings: str) -> None:
        for errand in self.officer.get(f"/privacy-requests/{request_id}/errands")["results"]:
            self.officer.post(f"/errands/{errand['id']}/confirm", note="Done", **findings)

    def status_of(self, request_id: str) -> str:
        return str(self.officer.get(f"/privacy-requests/{request_id}")["status"])

    def work(self) -> None:
        """Do what the scheduler and a worker would."""
        periodic.tidy()
        while due := jobs.due_job_ids():
            for job_id in due:
                jobs.run(job_id)
