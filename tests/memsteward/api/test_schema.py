"""Requests made up from the OpenAPI schema, valid and not, are answered as the schema says."""

import subprocess
import sys

import pytest

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# These go last, since it tries the ids that it has seen in replies, its own among them.
CAN_END_ITS_KEY = "^/api/v1/(keys|staff)/"


@pytest.mark.slow
@pytest.mark.parametrize("holder", ["agent", "staff"])
def test_schemathesis(holder, acme, site, tmp_path):
    acme.agent.remember("Likes tea")
    acme.share("Staging is rebuilt on Sundays")
    api = acme.agent if holder == "agent" else acme.hire("everything", roles=["admin", "compliance"])
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site}/api/v1/schema"]
    options = [
        f"--header=Authorization: Bearer {api.key}",
        f"--checks={CHECKS}",
        "--phases=fuzzing",
        "--max-examples=12",
        "--generation-deterministic",
        "--suppress-health-check=all",
    ]

    def fuzz(which):
        result = subprocess.run([*command, *options, which], cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout[-20_000:] + result.stderr

    fuzz(f"--exclude-path-regex={CAN_END_ITS_KEY}")
    assert api.get("/memories", scope="tenant").status_code == 200, "it ended its own key part of the way"
    fuzz(f"--include-path-regex={CAN_END_ITS_KEY}")
