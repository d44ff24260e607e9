"""Both distributions, installed away from the checkout, do the main job."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import httpx
import pytest

from tests.memsteward.operations.local.running import Operator

ROOT = Path(__file__).parent.parent
PLAN = """
[tenant]
slug = "acme"
[[purposes]]
slug = "personalization"
[[agents]]
slug = "helper"
sources = ["user_statement"]
permissions = ["memories:read", "memories:write", "memories:delete", "portal:link"]
"""
AGENT = """
import sys
from memsteward_client import Memsteward

client = Memsteward(*sys.argv[1:])
client.remember("alice", "Lives in Lisbon", source="user_statement")
print(client.recall("alice", "Which city is home?").results[0].text)
"""


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that what is not yet committed is tested too."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--message=All"]):
        run("git", *arguments, cwd=copy)
    return copy


def wheels(repository, folder):
    for project in (repository, repository / "client"):
        run(sys.executable, "-m", "build", "--outdir", folder, project)
    return next(folder.glob("memsteward-*.whl")), next(folder.glob("memsteward_client-*.whl"))


def git_urls(repository, folder):
    return f"git+{repository.as_uri()}", f"git+{repository.as_uri()}#subdirectory=client"


def installed(requirement, folder):
    venv.create(folder)
    pinned = ["--constraint", ROOT / "constraints.txt"]
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        folder / "bin/python",
        "install",
        "--no-compile",
        *pinned,
        requirement,
    )
    return folder / "bin"


@pytest.mark.slow
@pytest.mark.parametrize("source", [wheels, git_urls])
def test_an_installed_server_serves_an_installed_client(source, repository, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    server, client = source(repository, tmp_path / "dist")
    server, client = installed(server, tmp_path / "server"), installed(client, tmp_path / "client")
    assert not list(client.parent.rglob("django"))

    operator = Operator(tmp_path / "data", program=[server / "memsteward"])
    (tmp_path / "plan.toml").write_text(PLAN)
    key = json.loads(operator.run("provision", "plan.toml").stdout)["keys"]["helper"]
    with operator.up() as site, httpx.Client(base_url=site.url) as browser:
        assert run(client / "python", "-c", AGENT, site.url, key) == "Lives in Lisbon\n"

        asked = browser.post(
            "/api/v1/portal-links", json={"subject": "alice"}, headers={"Authorization": f"Bearer {key}"}
        )
        browser.get(link := asked.json()["url"])
        token = {"csrfmiddlewaretoken": browser.cookies["memsteward_csrf"]}
        assert "Lives in Lisbon" in browser.post(link, data=token, follow_redirects=True).text
        assert browser.get("/static/memsteward/site.css").status_code == 200
