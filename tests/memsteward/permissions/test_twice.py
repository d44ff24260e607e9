"""Every form in the tables is sent twice, so a new one that escapes `SubmitOnce` fails here."""

import pytest
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver

from tests.memsteward.permissions.table import FOREIGN, FROM_SCENE
from tests.memsteward.permissions.test_roles import AREAS, address, table_of


def writes():
    with connection.cursor() as cursor:
        cursor.execute("SELECT relname, n_tup_ins + n_tup_upd + n_tup_del FROM pg_stat_xact_user_tables")
        return set(cursor.fetchall())


def send(client, path, body, headers):
    """Return the answer, and the tables that were written to."""
    before = writes()
    response = client.post(path, {"csrfmiddlewaretoken": "a" * 64, **body}, headers=headers)
    return response, {table for table, _count in writes() - before} - {"governance_formsubmission"}


@pytest.mark.slow
@pytest.mark.parametrize("name", AREAS)
def test_a_form_sent_twice_answers_the_same_and_writes_nothing_more(name, acme, settings):
    scene, escaped, seen = AREAS[name].scene(acme, settings), {}, set()
    for namespace in ("console", "portal"):
        for key, row in table_of(AREAS[name], namespace).items():
            roles = sorted(row.roles - row.hidden - FOREIGN)
            if not key.startswith("POST") or not roles:
                continue
            body = {
                each: scene[each] if value == FROM_SCENE else value
                for each, value in (row.body or {}).items()
            }
            for headers in ({}, {"HX-Request": "true"}):
                client = acme.console(roles[0]) if namespace == "console" else acme.portal(roles[0])
                request = client, address(namespace, key, row, scene), body, headers
                with transaction.atomic():
                    (first, changed), (second, written) = send(*request), send(*request)
                    transaction.set_rollback(True)
                seen |= changed
                if first.streaming:
                    continue  # a download is handed over, and recorded, each time
                if first.status_code == 200 and changed == written == {"audit_event", "audit_pendingevent"}:
                    continue  # and so is a look
                answers = {(each.status_code, each.get("Location")) for each in (first, second)}
                if len(answers) > 1 or (written and first.status_code < 400):
                    escaped[key] = answers, written
    assert escaped == {}
    assert name != "core" or "audit_event" in seen, "writes are no longer noticed"


def test_no_page_takes_a_post_without_the_token_that_identifies_it():
    def exempt(resolver, prefix=""):
        for pattern in resolver.url_patterns:
            if isinstance(pattern, URLResolver):
                yield from exempt(pattern, prefix + str(pattern.pattern))
            elif getattr(pattern.callback, "csrf_exempt", False):
                yield (prefix + str(pattern.pattern)).partition("/")[0]

    assert set(exempt(get_resolver())) == {"api", "compat", "mcp"}
