"""What a restore must not undo for someone who is not erased."""

from governance.agents import api_keys
from governance.tenancy import in_tenant
from memories.models import Version
from memsteward.operations.drill.company import AGENT, PURPOSES, Caller, Company
from memsteward.operations.drill.planting import new_marker

_WITHDRAWN = PURPOSES[-1]


class Bystander:
    def __init__(self, company: Company) -> None:
        self._company, self._id = company, new_marker()
        self._deleted = company.remember(self._id, "Likes green tea")
        self._held = company.remember(self._id, "Likes mint tea")
        company.remember(self._id, "Likes reading about tea", purpose=_WITHDRAWN)
        self._key = api_keys.create_agent_key(company.system, AGENT)

    def change_things(self) -> None:
        """After the backup."""
        agent, officer = self._company.agent, self._company.officer
        self._hold = officer.post("/holds", subject=self._id, memories=[self._held], reason="A dispute")["id"]
        for memory_id in (self._deleted, self._held):
            agent.call("DELETE", f"/memories/{memory_id}")
        agent.post("/consents", subject=self._id, purpose=_WITHDRAWN, granted=False)
        self._company.admin.post(f"/keys/{self._key.key.id}/revoke")

    def before_any_job(self) -> list[tuple[str, bool]]:
        agent = self._company.agent
        listed = agent.get(f"/memories?subject={self._id}")["results"]
        relearnt = {"subject": self._id, "text": "Likes news of cocoa", "purpose": _WITHDRAWN}
        return [
            ("Memories deleted after the backup stay deleted", not listed),
            (
                "A consent withdrawn after it stays withdrawn",
                agent.status("POST", "/memories", **relearnt) == 422,
            ),
            (
                "A key revoked after it stays revoked",
                Caller(self._key.secret).status("GET", "/memories") == 401,
            ),
        ]

    def after_the_jobs(self) -> list[tuple[str, bool]]:
        with in_tenant(self._company.system.tenant_id):
            kept = [
                each.content.text
                for each in Version.objects.filter(memory_id__in=[self._deleted, self._held])
            ]
        in_force = self._company.officer.get(f"/holds/{self._hold}")["released_at"] is None
        return [
            (
                "A hold placed after it still holds, and what it keeps can be read",
                in_force and kept == ["Likes mint tea"],
            )
        ]
