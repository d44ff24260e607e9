"""No staff route shows private content without a grant.

Each area's scene is built, a marker is planted in every column that the inventory classes as a person's
content, and every route in the area's tables is asked by every role that it admits.
"""

import re
import zipfile
from dataclasses import replace
from io import BytesIO

import pytest
from django.db import transaction

from governance.models import Subject
from memories.content import Content
from memories.models import Version
from memories.vocabulary import Awaits
from tests.memsteward.permissions.table import FOREIGN, FROM_SCENE, STAFF
from tests.memsteward.permissions.test_roles import AREAS, address, table_of
from tests.world import ok, words
from workflows import inventory

MARKER = re.compile(rb"planted_(\w+)_here")
ROLES = sorted(STAFF - FOREIGN)
# Staff do see these: the ids by which hosts name a person and an answer, and what a person
# writes in a privacy request, which is addressed to them.
FOR_STAFF = {"Subject_external_id", "Alias_value", "Trace_answer_id", "Statement_words"}


def marked(value, marker):
    """Add the marker to the value's words, and leave its codes and its shape as they are."""
    match value:
        case Content():
            parts = {"text": f"{value.text} {marker}", "source_ref": marker, "tags": (marker,)}
            return replace(value, **parts, metadata={"note": marker})
        case str() if not re.fullmatch(r"[a-z0-9_:.+-]+", value):
            return f"{value} {marker}"
        case bytes():
            return value + marker.encode()
        case list():
            return [marked(each, marker) for each in value]
        case dict():
            return {name: marked(each, marker) for name, each in value.items()}
    return value


def planted(row, column, marker):
    """A column that the scene left empty is filled, if its type takes any text."""
    value = getattr(row, column)
    if type(value) is str:
        return f"{value} {marker}"
    if value is None or (isinstance(value, dict) and not value):
        declared = str(type(row).__annotations__.get(column))
        if re.search(r"Field\[(dict|str|typing.Any)\b", declared):
            return {"note": marker} if "Field[dict" in declared else marker
    return marked(value, marker)


def private_rows(table):
    model = table.model
    theirs = model.objects.filter(**{f"{table.person}__in": Subject.objects.values("id")})
    # What an agent would share of a person's stays theirs until they agree.
    return theirs | model.objects.filter(awaits__contains=[Awaits.AGREEMENT]) if model is Version else theirs


def plant(world):
    with world.entered():
        for table in inventory.tables():
            names = {field.name: f"{table.model.__name__}_{field.name}" for field in table.content}
            columns = [column for column in names if names[column] not in FOR_STAFF and column != "choices"]
            for row in private_rows(table) if columns else ():
                for column in columns:
                    setattr(row, column, planted(row, column, f"planted_{names[column]}_here"))
                row.save(update_fields=columns)


def everything_in(response):
    body = response.getvalue()
    if zipfile.is_zipfile(BytesIO(body)):
        with zipfile.ZipFile(BytesIO(body)) as archive:
            body = b"".join(map(archive.read, archive.namelist()))
    return body + response.serialize_headers() + response.cookies.output().encode()


def ways_to_ask(world, namespace, role):
    if namespace == "api":
        return [getattr(world, role).request]
    pages = world.console(role)

    def page(method, path, body, **headers):
        return (pages.post if method == "POST" else pages.get)(path, body or None, headers=headers)

    return [page, lambda *request: page(*request, **{"HX-Request": "true"})]


def crawl(world, area, scene, roles=ROLES):
    """Return each column that showed, with the route that showed it."""
    shown = set()
    for namespace in ("api", "console"):
        for role in roles:
            senders = ways_to_ask(world, namespace, role)
            for key, row in table_of(area, namespace).items():
                body = row.body and {
                    name: scene[name] if value == FROM_SCENE else value for name, value in row.body.items()
                }
                for send in senders if role in row.roles else ():
                    with transaction.atomic():
                        reply = everything_in(send(key.split()[0], address(namespace, key, row, scene), body))
                        transaction.set_rollback(True)
                    shown |= {(column.decode(), key) for column in MARKER.findall(reply)}
    return shown


def grant(staff, subject):
    ok(staff.post("/access-grants", {"subject": subject, "purpose": "support", "reason": "Ticket 7"}))


@pytest.mark.slow
@pytest.mark.parametrize("name", AREAS)
def test_no_route_shows_private_content_to_staff_whose_grant_is_for_someone_else(name, acme, settings):
    area = AREAS[name]
    scene = area.scene(acme, settings)
    plant(acme)
    acme.agent.remember("Likes jazz", "someone.else")
    for staff in (acme.admin, acme.compliance):
        for held in staff.results("/access-grants", state="live"):
            ok(staff.post(f"/access-grants/{held['id']}/end"))
    for staff in (acme.admin, acme.compliance):
        grant(staff, "someone.else")
    by_design = {(column, "GET review action") for column in getattr(area, "SHOWN", ())}
    assert crawl(acme, area, scene) - by_design == set()


@pytest.mark.slow
def test_the_crawl_finds_what_a_grant_opens(acme, settings):
    scene = AREAS["core"].scene(acme, settings)
    plant(acme)
    grant(acme.compliance, "alice")
    assert {column for column, _key in crawl(acme, AREAS["core"], scene, ["compliance"])} == {
        "Version_content",
        "Trace_query",
    }


def test_a_search_or_a_guess_answers_the_same_whether_or_not_something_private_matches(acme):
    acme.agent.remember("Keeps an axolotl")
    acme.agent.recall("Keeps an axolotl")
    pages, person = acme.console("admin"), acme.admin.results("/subjects", subject="alice")[0]["id"]
    trial = {"source": "user_statement", "scope": "user", "purpose": "personalization", "version": 1}

    def answers(guess):
        lists = ["memories", "people", "traces", "audit", f"people/{person}/memories"]
        with transaction.atomic():
            seen = [words(pages.post(f"/console/{path}", {"query": guess})) for path in lists]
            seen.append(words(pages.post("/console/playground", trial | {"text": guess})))
            seen.append(acme.admin.post("/playground", {"text": guess}).text)
            seen.append(acme.admin.write(guess, scope="team", team="support").json()["outcome"])
            transaction.set_rollback(True)
        return [each.replace(guess, "") for each in seen]

    assert answers("Keeps an axolotl") == answers("Keeps an ostrich")
