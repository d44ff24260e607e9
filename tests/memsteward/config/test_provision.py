import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from governance.models import Tenant
from tests.world import Api, ok

FILE = """\
[tenant]
slug = "acme"
name = "Acmé"

[[purposes]]
slug = "personalization"
basis = "legitimate_interest"
retention_days = 180

[[teams]]
slug = "support"
members = ["alice"]

[[staff]]
email = "ada@example.com"
roles = ["admin"]
subject = "ada"
key = true

[[agents]]
slug = "helper"
application = "helpdesk"
purposes = ["personalization"]
sources = ["user_statement", "model_inference", "tool_output", "document"]
permissions = ["memories:read", "memories:write"]
"""


@pytest.fixture
def provision(database, tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "tenant.toml").write_bytes(text.encode(encoding))
        call_command("provision", tmp_path / "tenant.toml", stdout=(printed := StringIO()))
        return json.loads(printed.getvalue())["keys"]

    return run


def test_the_keys_that_it_prints_work(provision):
    keys = provision(FILE)
    assert set(keys) == {"ada@example.com", "helper"}
    assert Api(keys["helper"]).write("Lives in Lisbon").status_code == 201
    assert [
        member["subject"] for member in Api(keys["ada@example.com"]).results("/teams/support/members")
    ] == ["alice"]


def test_running_it_again_changes_nothing_and_undoes_no_revocation(provision):
    admin = Api(provision(FILE)["ada@example.com"])
    ok(admin.post(f"/keys/{admin.results('/agents/helper/keys')[0]['id']}/revoke"))
    admin.results("/audit/events")  # a first search is itself an event
    before = admin.results("/audit/events")
    assert provision(FILE) == {}
    assert admin.results("/audit/events") == before


def test_a_changed_file_updates_and_adds(provision):
    admin = Api(provision(FILE)["ada@example.com"])
    keys = provision(
        FILE.replace("180", "30").replace('["alice"]', '["bob"]') + '[[agents]]\nslug = "second"\n'
    )
    assert list(keys) == ["second"]
    assert admin.results("/purposes")[0]["retention_days"] == 30
    assert ok(admin.get("/teams/support"))["member_count"] == 2


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_file_saved_another_way_reads_the_same(provision, encoding, newline):
    admin = Api(provision(FILE.replace("\n", newline), encoding)["ada@example.com"])
    assert ok(admin.get("/tenant"))["name"] == "Acmé"


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("retention_days", "retention", r"purposes\[0\].retention: Unknown field"),
        ("180", '"180"', r"purposes\[0\].retention_days"),
        ("180", "0", "personalization: retention_days"),
        ('"memories:write"', '"setup:write"', "agents: helper: permissions: Choose among"),
        ('purposes = ["personalization"]', 'purposes = ["other"]', "helper: purposes"),
        ('["admin"]', '["boss"]', "ada@example.com: roles"),
        ('slug = "acme"', 'slug = "a c"', "tenant: slug"),
        ("[tenant]", "[tenant", "not valid TOML.*line 1"),
        ("[[staff]]", '[[teams]]\nslug = "support"\n[[staff]]', "support is listed 2 times"),
    ],
)
def test_a_fault_is_named_and_nothing_is_applied(provision, old, new, named):
    with pytest.raises(CommandError, match=named):
        provision(FILE.replace(old, new))
    assert not Tenant.objects.filter(slug="acme").exists()


def test_a_legacy_encoding_is_refused_by_line(provision):
    with pytest.raises(CommandError, match="Line 3 is not UTF-8"):
        provision(FILE, "cp1252")


def test_the_example_in_the_docs_applies(provision):
    page = (Path(__file__).parents[3] / "docs/configuration.md").read_text()
    assert set(provision(page.split("```toml")[1].split("```")[0])) == {"ada@example.com", "helper"}
