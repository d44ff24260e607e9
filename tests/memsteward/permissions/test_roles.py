"""Every route against every role. A route or method that is missing from the tables fails.

Each module in areas/ has a `scene` of objects, and any of these: the tables API, CONSOLE and PORTAL; OPEN,
for what a visitor without credentials gets; and TESTED_ELSEWHERE, for routes that speak another protocol.
"""

from importlib import import_module
from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client
from django.urls import NoReverseMatch, URLResolver, get_resolver, reverse

from tests.memsteward.permissions.table import FOREIGN, FROM_SCENE, STAFF
from tests.world import Api

AREAS = {
    path.stem: import_module(f"tests.memsteward.permissions.areas.{path.stem}")
    for path in sorted(Path(__file__).with_name("areas").glob("*.py"))
}
OPEN = {name: status for area in AREAS.values() for name, status in getattr(area, "OPEN", {}).items()}


def table_of(area, namespace):
    return getattr(area, namespace.upper(), {})


def listed(namespace):
    return {tuple(key.split()[:2]) for area in AREAS.values() for key in table_of(area, namespace)}


def routes(resolver=None, prefix=""):
    for pattern in (resolver or get_resolver()).url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern, f"{pattern.namespace}:" if pattern.namespace else prefix)
        else:
            yield f"{prefix}{pattern.name}"


def address(namespace, key, row, scene):
    return (
        reverse(f"{namespace}:{key.split()[1]}", args=[scene[name] for name in row.target.split()])
        + f"?{row.query}"
    )


def check(table, namespace, clients, send, refused, scene):
    wrong = {}
    for key, row in table.items():
        body = row.body and {
            name: scene[name] if value == FROM_SCENE else value for name, value in row.body.items()
        }
        for role, client in clients.items():
            with transaction.atomic():
                status = send(client, key.split()[0], address(namespace, key, row, scene), body).status_code
                transaction.set_rollback(True)
            expected = (
                refused(key, role) if role not in row.roles else 404 if role in row.hidden else row.status
            )
            if status != expected:
                wrong[key, role] = f"{status}, not {expected}"
    assert wrong == {}


def send_form(client, method, path, body):
    return client.post(path, body or {}) if method == "POST" else client.get(path)


def check_api(table, acme, globex, scene):
    clients = {
        "anonymous": Api(""),
        "agent": acme.agent,
        "powerless": acme.key(permissions=[]),
        "bound_to_bob": acme.key(subject="bob"),
        "foreign_agent": globex.agent,
        "foreign_admin": globex.admin,
        **{role: getattr(acme, role) for role in STAFF - FOREIGN},
    }
    check(table, "api", clients, Api.request, lambda key, role: 401 if role == "anonymous" else 403, scene)


def check_console(table, acme, globex, scene):
    clients = {
        "anonymous": Client(),
        "agent": Client(headers={"Authorization": f"Bearer {acme.agent.key}"}),
        "alice": acme.portal(),
        "foreign_admin": globex.console("admin"),
        **{role: acme.console(role) for role in STAFF - FOREIGN},
    }

    def refused(key, role):
        return 302 if role not in STAFF else 403  # strangers are sent to sign in

    def send(client, method, path, body):
        response = send_form(client, method, path, body)
        signed_in = "_auth_user_id" in client.session
        assert response.get("Location", "").startswith("/accounts/login/") != signed_in
        return response

    check(table, "console", clients, send, refused, scene)


def check_portal(table, acme, globex, scene):
    clients = {
        "anonymous": Client(),
        "admin": acme.console("admin"),
        "agent": Client(headers={"Authorization": f"Bearer {acme.agent.key}"}),
        "alice": acme.portal(),
        "bob": acme.portal("bob"),
        "foreign_alice": globex.portal(),
    }
    check(table, "portal", clients, send_form, lambda key, role: 403, scene)


def check_methods(table, namespace, acme, scene):
    ask = {
        "api": lambda path: acme.admin.request("TRACE", path),
        "console": acme.console("admin").trace,
        "portal": Client().trace,
    }[namespace]
    for key, row in table.items():
        name = key.split()[1]
        allowed = set(ask(address(namespace, key, row, scene))["Allow"].split(", ")) - {"HEAD", "OPTIONS"}
        assert allowed == {method for method, each in listed(namespace) if each == name}, name


CHECKS = {"api": check_api, "console": check_console, "portal": check_portal}


@pytest.mark.slow
@pytest.mark.parametrize("area", AREAS)
def test_each_role_gets_what_its_row_says(area, acme, globex, settings):
    scene = AREAS[area].scene(acme, settings)
    for namespace, check_roles in CHECKS.items():
        table = table_of(AREAS[area], namespace)
        check_roles(table, acme, globex, scene)
        check_methods(table, namespace, acme, scene)


def test_the_open_routes(database):
    def status(name):
        try:
            path = reverse(name)
        except NoReverseMatch:
            path = reverse(name, args=["wrong"])
        return Client().get(path).status_code

    assert {name: status(name) for name in OPEN} == OPEN


def test_every_route_is_in_a_table():
    tabled = {f"{namespace}:{name}" for namespace in CHECKS for _method, name in listed(namespace)}
    elsewhere = {name for area in AREAS.values() for name in getattr(area, "TESTED_ELSEWHERE", ())}
    assert set(routes()) == tabled | set(OPEN) | elsewhere
