from tests.memsteward.permissions.table import OFFICERS, Row

EVIDENCE = OFFICERS | {"auditor"}

API = {"GET report": Row(EVIDENCE, target="report")}
CONSOLE = {"GET reports": Row(EVIDENCE), "GET report": Row(EVIDENCE, target="report")}


def scene(acme, settings):
    return {"report": "readiness"}
