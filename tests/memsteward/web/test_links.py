"""Follows the links of every page, in each role. None may fail, and every form must name its actor."""

import re
from collections import Counter, deque
from html import unescape
from urllib.parse import urldefrag, urljoin, urlsplit

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import Resolver404, resolve

from audit.models import Event
from governance.actors import SystemActor
from governance.auth import portal_links
from governance.models import Tenant, User
from governance.tenancy import in_tenant
from memsteward.demo import company
from tests.browsing import forms_in
from tests.memsteward.permissions.test_roles import AREAS, address, table_of
from tests.world import STAFF, ok, words, work

PER_KIND = 2


def kind_of(url):
    parts = urlsplit(url)
    try:
        return resolve(parts.path).view_name, re.sub(r"=[^&]*", "", parts.query)
    except Resolver404:
        return url


def crawl(client, *starts, onward=True):
    """Return the pages by address, and the faults. From each kind of page, a few links of each kind.

    Without `onward`, only the links in the content of the starting pages are followed.
    """
    pages, faults, followed = {}, set(), Counter()
    waiting, seen = deque((start, "") for start in starts), set(starts)
    while waiting:
        url, source = waiting.popleft()
        response = client.get(url, follow=True)
        text = pages[url] = response.getvalue().decode(errors="replace")
        if response.status_code != 200:
            faults.add((response.status_code, kind_of(url), kind_of(source)))
        if response.status_code != 200 or response.streaming or (source and not onward):
            continue
        here = response.request["PATH_INFO"]
        for form in forms_in(text) if hasattr(response.wsgi_request, "actor") else ():
            if form.method == "post" and not {"csrfmiddlewaretoken", "page_for"} <= form.fields.keys():
                faults.add(("unbound form", form.action, kind_of(url)))
        for link in re.findall(r'<a\s[^>]*?\bhref="([^"]*)"', text if onward else text.partition("<main")[2]):
            target = urldefrag(urljoin(here, unescape(link))).url
            kind = kind_of(url), kind_of(target)
            if target.startswith("/") and target not in seen and followed[kind] < PER_KIND:
                followed[kind] += 1
                seen.add(target)
                waiting.append((target, url))
    return pages, faults


def one_event_of_each_kind(tenant_id):
    with in_tenant(tenant_id):
        events = Event.objects.filter(tenant_id=tenant_id)
        kinds = {(each.action, each.actor_type, bool(each.approval_id)): each.event_id for each in events}
    return [f"/console/audit/{event_id}" for event_id in kinds.values()]


@pytest.mark.slow
def test_no_role_is_shown_a_link_that_fails_or_any_private_text_in_the_demo(database):
    for _ in range(2):
        call_command("demo")
    assert not any(user.has_usable_password() for user in User.objects.all())
    demo, faults = Tenant.objects.get(is_demo=True), {}
    events = one_event_of_each_kind(demo.id)
    for email, least, starts in (
        (company.ADMIN, 50, events),
        (company.COMPLIANCE, 25, ()),
        (company.REVIEWER, 10, ()),
    ):
        client = Client()
        client.force_login(User.objects.get(email=email))
        pages, faults[email] = crawl(client, "/console", *starts)
        assert len(pages) >= least
        private = re.compile(r"Lives in (?!Lisbon&quot;)|Linux laptop|Which city")
        assert [url for url, page in pages.items() if private.search(page)] == []
    for person in company.PEOPLE[:2]:
        client, link = Client(), portal_links.create_portal_link(SystemActor(tenant_id=demo.id), person)
        client.post(f"/portal/link/{link.token}")
        faults[person] = crawl(client, "/portal")[1]
    assert not any(faults.values()), faults


@pytest.mark.slow
@pytest.mark.parametrize("area", AREAS)
def test_no_link_fails_in_an_areas_scene(area, acme, settings):
    scene, faults = AREAS[area].scene(acme, settings), {}
    for namespace, roles in (("console", STAFF), ("portal", ["alice"])):
        for role in roles:
            starts = [
                address(namespace, key, row, scene)
                for key, row in table_of(AREAS[area], namespace).items()
                if key.startswith("GET") and role in row.roles - row.hidden and row.status == 200
            ]
            client = acme.portal() if role == "alice" else acme.console(role)
            faults[role] = crawl(client, *starts, onward=False)[1]
    assert not any(faults.values()), faults


@pytest.mark.slow
def test_no_link_fails_once_what_it_led_to_is_withheld_gone_or_out_of_reach(acme):
    source = acme.agent.remember("Lives in Berlin")
    acme.agent.remember("Commutes through Berlin by tram", derived_from=[source])
    gone, shared = acme.agent.remember("Likes Berlin’s lakes"), acme.share("The Berlin office shuts at six")
    acme.share("The Berlin office has a roof garden", derived_from=[shared])
    acme.agent.recall("Berlin")
    ok(acme.agent.patch(f"/memories/{source}", {"text": "Lives in Lisbon"}))
    ok(acme.agent.patch(f"/memories/{shared}", {"text": "The Berlin office shuts at five"}))
    ok(acme.agent.delete(f"/memories/{gone}"))
    ok(acme.admin.post("/access-grants", {"subject": "alice", "purpose": "support", "reason": "Ticket 7"}))
    assert "Lives in Lisbon" in words(acme.console("admin").get(f"/console/people/memories/{source}"))
    work()
    events = one_event_of_each_kind(acme.id)
    acme.hire("both", roles=["reviewer", "auditor"], teams=["finance"])
    lists = "/console/traces", "/console/memories", "/console/memories?status=pending_review"
    faults = {role: crawl(acme.console(role), *events, *lists)[1] for role in ("admin", "both")}
    faults["alice"] = crawl(acme.portal(), "/portal")[1]
    assert not any(faults.values()), faults


def test_a_link_to_an_answer_that_is_not_theirs_opens_on_their_memories(acme):
    trace_id = acme.agent.recall("tea", "bob")["trace_id"]
    link = ok(acme.agent.post("/portal-links", {"subject": "alice", "trace_id": trace_id}))["url"]
    assert "We have no record of that answer" in words(Client().post(link, follow=True))
