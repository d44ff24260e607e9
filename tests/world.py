"""A tenant with one of everyone, and clients that act as them."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from html import unescape

from django.db import connections, transaction
from django.test import Client
from django.utils import timezone

from governance import jobs
from governance.actors import SystemActor
from governance.agents import api_keys
from governance.agents.registry import AgentSpec
from governance.auth import tokens
from governance.models import ApiKey, Tenant, User
from governance.permissions import AGENT_PERMISSIONS
from governance.policy.purposes import PurposeSpec
from governance.staff.members import Duties
from governance.tenancy import in_tenant
from governance.vocabulary import CLAIMABLE_SOURCES
from workflows import periodic
from workflows.provisioning import AgentPlan, Plan, StaffPlan, TeamPlan, provision

SECRET = "sk-" + "proj-" + "Zq8Lw3Vn7Tb1Xc5Rk9Hd2Mf6Jp4Gs0Ya"
STAFF = {
    "admin": Duties(roles=["admin"], subject="ada"),
    "reviewer": Duties(roles=["reviewer"], teams=["support"]),
    "compliance": Duties(roles=["compliance"]),
    "auditor": Duties(roles=["auditor"]),
}


class Api:
    def __init__(self, key):
        self.key = key

    def request(self, method, path, body=None, *, headers=None, **query):
        return Client().generic(
            method,
            path if path.startswith(("http", "/api/")) else f"/api/v1{path}",
            body if isinstance(body, bytes | str) else "" if body is None else json.dumps(body),
            "application/json",
            headers={"Authorization": f"Bearer {self.key}", **(headers or {})},
            query_params=query or None,
        )

    def get(self, path, **query):
        return self.request("GET", path, **query)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def patch(self, path, body):
        return self.request("PATCH", path, body)

    def delete(self, path, **query):
        return self.request("DELETE", path, **query)

    def results(self, path, **query):
        return ok(self.get(path, **query))["results"]

    def write(self, text, subject="alice", source="user_statement", **fields):
        source = {"type": source} if isinstance(source, str) else source
        return self.post("/memories", {"subject": subject, "text": text, "source": source, **fields})

    def remember(self, text, subject="alice", **fields):
        return ok(self.write(text, subject, **fields))["memory"]["id"]

    def recall(self, query, subject="alice", **fields):
        return ok(self.post("/recall", {"subject": subject, "query": query, **fields}))

    def recalled(self, query, subject="alice", **fields):
        reply = self.recall(query, subject, **fields)
        return [memory["text"] for memory in reply["results"] + reply["standing"]]

    def review_of(self, memory_id):
        (review,) = [each for each in self.results("/reviews") if each["memory"]["id"] == memory_id]
        return review

    def decide(self, review, verb="approve", **fields):
        return self.post(f"/reviews/{review['id']}/{verb}", {"digest": review["digest"], **fields})


def provision_for_good(plan):
    """Tests move the clock by years, which the keys that they act with have to outlast."""
    made = provision(plan)
    staff_keys = ApiKey.before_entry.filter(digest__in=map(tokens.digest, made.values())).exclude(staff=None)
    staff_keys.update(expires_at=timezone.now() + timedelta(days=36500))
    return made


class World:
    def __init__(self, slug):
        self.slug = slug
        everything = {"permissions": AGENT_PERMISSIONS, "sources": CLAIMABLE_SOURCES}
        plan = Plan(
            slug=slug,
            purposes=[PurposeSpec(slug="personalization"), PurposeSpec(slug="billing", retention_days=30)],
            teams=[TeamPlan(slug="support", members=["alice"]), TeamPlan(slug="finance")],
            staff=[
                StaffPlan(email=self.email(role), duties=duties, key=True) for role, duties in STAFF.items()
            ],
            agents=[
                AgentPlan(
                    spec=AgentSpec(slug="helper", purposes=["personalization", "billing"], **everything)
                ),
                AgentPlan(spec=AgentSpec(slug="planner")),
            ],
        )
        made = provision_for_good(plan)
        self.id = Tenant.objects.get(slug=slug).id
        self.system = SystemActor(tenant_id=self.id)
        self.agent, self.planner = Api(made["helper"]), Api(made["planner"])
        self.admin, self.reviewer, self.compliance, self.auditor = (
            Api(made[self.email(role)]) for role in STAFF
        )

    def email(self, role):
        return f"{role}@{self.slug}.example"

    def entered(self):
        return in_tenant(self.id)

    def key(self, **limits):
        return Api(api_keys.create_agent_key(self.system, "helper", **limits).secret)

    def seconded(self, response=None):
        """Have the compliance officer approve what waits for a second person, and return the reply's body."""
        for waiting in self.compliance.results("/second-approvals", status="waiting"):
            ok(self.compliance.post(f"/second-approvals/{waiting['id']}/approve"))
        return response and ok(response)

    def hire(self, name, **duties):
        plan = Plan(
            slug=self.slug, staff=[StaffPlan(email=self.email(name), duties=Duties(**duties), key=True)]
        )
        return Api(provision_for_good(plan)[self.email(name)])

    @cached_property
    def operator(self):
        staff = StaffPlan(email=self.email("operator"), duties=Duties(roles=["admin"]), key=True)
        return Api(provision_for_good(Plan(slug="installation", staff=[staff]))[staff.email])

    def share(self, text, scope="team", **fields):
        """Propose a shared memory and have it approved."""
        team = {"team": "support"} if scope == "team" else {}
        memory_id = self.agent.remember(text, scope=scope, **team | fields)
        approver = self.operator if scope == "global" else self.admin
        ok(approver.decide(approver.review_of(memory_id)))
        return memory_id

    def events(self, **filters):
        return self.compliance.results("/audit/events", order="oldest", limit=500, **filters)

    def console(self, role):
        client = Client()
        client.force_login(User.objects.get(email=self.email(role)))
        return client

    def portal(self, subject="alice"):
        client = Client()
        assert (
            client.post(ok(self.agent.post("/portal-links", {"subject": subject}))["url"]).status_code == 302
        )
        return client


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def refusal(response):
    assert response["Content-Type"] == "application/problem+json", response.content
    return response.status_code, response.json()["code"]


def words(response):
    """A page as its reader sees it."""
    markup = re.sub(r"</?(a|bdi|time|span|code|ins|del)\b[^>]*>", "", response.content.decode())
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def work():
    """Do in this process what beat and a worker would."""
    periodic.tidy()
    while due := jobs.due_job_ids():
        for job_id in due:
            jobs.run(job_id)


def at_once(*calls):
    """Run the calls in threads, each with its own connections, and return their results."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@contextmanager
def turned_back():
    """Put the main database back afterwards as it was before, like a restore. The vault goes on."""
    tables = connections["owner"].introspection.table_names()
    with connections["owner"].cursor() as cursor:
        cursor.execute("".join(f"CREATE TEMP TABLE old_{name} AS TABLE {name};" for name in tables))
    yield
    # Inserting the events queues them again.
    restorable = [name for name in tables if name != "audit_pendingevent"]
    with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
        cursor.execute("".join(f"DELETE FROM {name};" for name in tables))
        cursor.execute("".join(f"INSERT INTO {name} TABLE old_{name};" for name in restorable))
    connections["owner"].close()
