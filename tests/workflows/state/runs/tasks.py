from tests.world import ok


class Task:
    """A run, driven through the API by a writer who keeps up with its version."""

    def __init__(self, api, **fields):
        self.api = api
        self.run = ok(api.post("/runs", {"workflow": "grant_access", "subject": "alice", **fields}))
        self.id, self.path = self.run["id"], f"/runs/{self.run['id']}"

    def read(self):
        self.run = ok(self.api.get(self.path))
        return self.run

    def change(self, **changes):
        return self._kept(self.api.patch(self.path, {"version": self.run["version"], **changes}))

    def step(self, name, **fields):
        body = {"version": self.run["version"], "name": name, **fields}
        return self._kept(self.api.post(f"{self.path}/steps", body))

    def undo(self, step, **fields):
        return self._kept(self.api.post(f"{self.path}/compensations", {"step": step, **fields}))

    def ask(self, act, **fields):
        return self.api.post(f"{self.path}/approvals", act | fields)

    def call(self, act, approval=None, **fields):
        return self.api.post(
            "/tool-calls", act | {"run": self.id, "approval": approval and approval["id"]} | fields
        )

    def _kept(self, response):
        if response.status_code == 200:
            self.run = response.json()
        return response
