"""Shorthand for what a compliance officer does through the API."""

import io
import json
import zipfile

from tests.world import ok, work


class Desk:
    def __init__(self, world):
        self.world, self.api = world, world.compliance

    def file(self, kind, subject="alice", **fields):
        return ok(self.api.post("/privacy-requests", {"subject": subject, "type": kind, **fields}))["id"]

    def post(self, request, step, **body):
        return self.api.post(f"/privacy-requests/{request}/{step}", body)

    def do(self, request, step, **body):
        return ok(self.post(request, step, **body))

    def read(self, request):
        return ok(self.api.get(f"/privacy-requests/{request}"))

    def run(self, kind, subject="alice", **fields):
        request = self.file(kind, subject, **fields)
        self.do(request, "approve")
        work()
        return request

    def configure(self, **settings):
        return ok(self.api.patch("/privacy-requests/settings", settings))

    def ask_for_access(self, subject, request, **more):
        return ok(self.api.post("/access-grants", {"subject": subject, "case_id": request, **more}))


def unpacked(response):
    """Return an access package's JSON and its page."""
    assert response.status_code == 200, response.content
    body = response.getvalue()
    assert len(body) == int(response["Content-Length"])
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        return json.loads(archive.read("data.json")), archive.read("index.html").decode()


def texts(entries):
    return [each["text"] for each in entries]
