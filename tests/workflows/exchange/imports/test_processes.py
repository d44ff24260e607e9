import json

import httpx
import pytest

from tests.memsteward.operations.local.running import Operator, eventually

ROWS = 1500
PLAN = """
[tenant]
slug = "acme"
name = "Acme"

[[staff]]
email = "ada@example.com"
roles = ["admin"]
key = true
"""


@pytest.mark.slow
def test_an_upload_carries_on_after_kill_9_and_the_command_then_finds_nothing_to_add(tmp_path_factory):
    files = tmp_path_factory.mktemp("files")
    (files / "plan.toml").write_text(PLAN)
    lines = (f"person-{number % 20},Owns {number} stamps\n" for number in range(ROWS))
    (notes := files / "notes.csv").write_text("subject,text\n" + "".join(lines))
    operator = Operator(tmp_path_factory.mktemp("data"), env={"MEMSTEWARD_JOB_CLAIM_SECONDS": "5"})
    key = json.loads(operator.run("provision", files / "plan.toml").stdout)["keys"]["ada@example.com"]

    def ask(server, method, path, **options):
        headers = {"Authorization": f"Bearer {key}"}
        reply = httpx.request(method, f"{server.url}/api/v1{path}", headers=headers, timeout=60, **options)
        return reply.raise_for_status().json()

    with operator.up() as server:
        path = f"/imports/{ask(server, 'POST', '/imports', content=notes.read_bytes())['id']}"
        ask(server, "POST", f"{path}/start")
        done = eventually(lambda: ask(server, "GET", path)["done"])
        server.kill(group=True)
    assert done < ROWS

    with operator.up() as server:
        eventually(lambda: ask(server, "GET", path)["status"] == "completed")
        assert ask(server, "GET", path)["outcomes"]["stored"] == ROWS
        again = json.loads(operator.run("import", notes, "--tenant", "acme", "--json").stdout)
    assert again["outcomes"]["duplicate"] == again["rows"] == ROWS
