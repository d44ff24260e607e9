"""LangGraph items under the wrong person."""

from tests.memsteward.permissions.areas.people import LINKERS
from tests.memsteward.permissions.table import AGENTS, OFFICERS, Row, form
from tests.workflows.compliance.erasure.scene import id_of
from workflows.compliance import refiling

REFILING = {"subject": "memories", "subject_segment": 0}
NO_ONE = {"foreign_agent"}

API = {
    "POST check_namespace": Row(AGENTS, body={"namespace": ["memories", "alice"]}),
    "GET misfiled": Row(LINKERS),
    "GET refilings": Row(LINKERS),
    "POST refilings": Row(LINKERS, 202, body=REFILING, hidden=NO_ONE),
    "POST refiling_preview": Row(LINKERS, body=REFILING, hidden=NO_ONE),
    "GET refiling": Row(LINKERS, target="refiling"),
}

CONSOLE = {
    "GET misfiled": Row(OFFICERS),
    "POST misfiled": Row(OFFICERS, 302, body=REFILING),
    **form("refile", OFFICERS, {}, target="holder segment"),
    "GET refiling": Row(OFFICERS, target="refiling"),
}


def scene(acme, settings):
    for holder in ("memories", "notes"):
        acme.agent.remember("Likes tea", holder, key="langgraph/dora/~/1")
    return {
        "holder": id_of(acme, "memories"),
        "segment": 0,
        "refiling": refiling.start(acme.system, "notes", 0).id,
    }
