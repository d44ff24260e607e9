import ast
import json
import re
from html import unescape
from pathlib import Path

from memsteward.console.governance.integrations import INTEGRATIONS
from tests.world import ok, words

ROOT = Path(__file__).parents[3]


def test_the_manual_has_each_snippet_word_for_word():
    manual = (ROOT / "docs/integrations.md").read_text()
    assert [each.file for each in INTEGRATIONS if each.code() not in manual] == []
    assert INTEGRATIONS[0].code() in (ROOT / "client/README.md").read_text()


def test_a_persons_id_stays_text_in_every_snippet():
    awkward = '"); print("YOUR_KEY\\ 太郎'
    for each in INTEGRATIONS:
        code = each.code(subject=awkward)
        if each.file.endswith(".json"):
            assert json.loads(code)["mcpServers"]["memsteward"]["headers"]["Memsteward-Subject"].isascii()
        elif each.file.endswith(".ts"):
            assert [json.loads(text) for text in re.findall(r'"(?:\\.|[^"\\])*"', code)].count(awkward) == 2
        else:
            assert awkward in {
                node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)
            }


def test_a_new_keys_page_has_a_snippet_that_runs(acme, site, capsys):
    admin = acme.console("admin")
    ok(acme.admin.patch("/agents/planner", {"sources": ["model_inference"]}))
    chosen = {"permissions": ["memories:read", "memories:write"], "subject": "bob"}
    page = admin.post("/console/agents/planner/new-key", chosen)
    acme.seconded()

    exec(
        unescape(page.content.decode().split('<pre id="integration-1" tabindex="0">')[1].split("</pre>")[0]),
        {},
    )
    assert capsys.readouterr().out == "Lives in Lisbon\n"
    assert acme.agent.recalled("Where do they live?", "bob") == ["Lives in Lisbon"]
    assert "the agent also needs state:read, state:write." in words(admin.get("/console/agents/planner"))
    assert all(str(each.label) in words(admin.get("/console/agents")) for each in INTEGRATIONS)
