from tests.world import words

NAMES = [
    "C#",
    "C++",
    "C",
    "開発1課",
    "営業1課",
    "Équipe",
    "Equipe",
    "برنامه\u200cنویسی",
    "ශ්\u200dරී",
    "🙂",
    "x" * 99 + "a",
    "x" * 99 + "b",
]
AGENT = {"purposes": "billing", "ceiling": "normal"}
PURPOSE = {"basis": "consent", "retention_days": 30, "notice": "To help you."}


def test_different_names_in_any_script_are_taken_and_only_the_same_name_is_refused(acme):
    pages = acme.console("admin")
    for address, route, fields in (
        ("/console/teams/new/", "/teams", {}),
        ("/console/agents/new/", "/agents", AGENT),
        ("/console/policy/purposes/new/", "/purposes", PURPOSE),
    ):
        for name in NAMES:
            assert pages.post(address, fields | {"name": name}).status_code < 400, (address, name)
        assert set(NAMES) < {each["name"] for each in acme.admin.results(route)}
        for same in ("c#", "開発１課", "E\u0301quipe"):
            assert "has this name already" in words(pages.post(address, fields | {"name": same}))
    for unreadable in ("\u200d", "Sales\u202e"):
        assert "printable" in words(pages.post("/console/teams/new/", {"name": unreadable}))


def test_an_agent_is_not_put_into_an_application_by_the_accident_of_its_name(acme):
    pages = acme.console("admin")
    pages.post("/console/agents/new/", AGENT | {"name": "Triage", "application": "desk"})
    pages.post("/console/agents/new/", AGENT | {"name": "Desk"})
    applications = {each["name"]: each["application"] for each in acme.admin.results("/agents")}
    assert (applications["Triage"], applications["Desk"]) == ("desk", "desk-2")
