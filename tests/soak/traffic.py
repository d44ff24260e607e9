"""Callers who keep their own account of what the site has acknowledged."""

import time
import uuid
from dataclasses import dataclass, field
from itertools import count
from random import Random

import httpx

from tests.memsteward.operations.local.running import TIMEOUT_SECONDS

THINGS = ["kites", "maps", "stamps", "shells", "postcards", "fossils"]


class Caller:
    """Sends a request, to either web process, until it has an answer that is not a 503."""

    def __init__(self, urls, key, chance):
        self.urls, self.chance, self.repeats = urls, chance, 0
        self.http = httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=60)

    def send(self, method, path, body=None, expecting=(200, 201, 202, 204), **query):
        once, deadline = {"Idempotency-Key": uuid.uuid4().hex}, time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            url = f"{self.chance.choice(self.urls)}/api/v1{path}"
            try:
                reply = self.http.request(method, url, json=body, params=query or None, headers=once)
            except httpx.TransportError:
                reply = None
            if reply is not None and reply.status_code != 503:
                assert reply.status_code in expecting, (method, path, reply.status_code, reply.text)
                return reply
            self.repeats += 1
            time.sleep(0.2)
        raise AssertionError(f"{method} {path} was never answered")

    def everything(self, path, **query):
        page = self.send("GET", path, limit=500, **query).json()
        yield from page["results"]
        while page["next"]:
            page = self.send("GET", page["next"].partition("/api/v1")[2]).json()
            yield from page["results"]


@dataclass
class Account:
    """What one caller knows to be true. No one else touches its people, so it is exact."""

    people: dict = field(default_factory=dict)  # person → memory id → text
    shared: dict = field(default_factory=dict)
    written: set = field(default_factory=set)
    corrected: list = field(default_factory=list)
    deleted: set = field(default_factory=set)
    erased: dict = field(default_factory=dict)  # person → request id
    recalls: set = field(default_factory=set)


class Customer:
    """Both tenants use the same ids for their people, and every text names its tenant."""

    def __init__(self, tenant, number, urls, keys):
        self.tenant, self.number, self.chance = tenant, number, Random(f"{tenant}{number}")
        self.agent, self.staff = (Caller(urls, keys[name], self.chance) for name in ("helper", "staff"))
        self.account, self.serial, self.arrivals = Account(), count(100), count()
        for _ in range(3):
            self._welcome()

    def run(self, stop):
        acts = {
            self.write: 8,
            self.recall: 8,
            self.correct: 2,
            self.delete: 3,
            self.share: 1,
            self.erase: 0.6,
        }
        while not stop.is_set():
            (act,) = self.chance.choices(list(acts), list(acts.values()))
            act(self.chance.choice(list(self.account.people)))

    def _welcome(self):
        self.account.people[f"person-{self.number}-{next(self.arrivals)}"] = {}

    def _text(self):
        thing = self.chance.choice(THINGS)
        return f"Collects {thing} for {self.tenant} in box {self.number}-{next(self.serial)}"

    def _body(self, person, **more):
        return {"subject": person, "text": self._text(), "source": {"type": "user_statement"}, **more}

    def write(self, person):
        body = self._body(person)
        memory_id = self.agent.send("POST", "/memories", body, [201]).json()["memory"]["id"]
        self.account.people[person][memory_id] = body["text"]
        self.account.written.add(memory_id)

    def recall(self, person):
        body = {"subject": person, "query": f"Collects things for {self.tenant} in a box", "limit": 100}
        reply = self.agent.send("POST", "/recall", body).json()
        found = reply["results"] + reply["standing"]
        assert all(self.tenant in each["text"] for each in found)
        assert {each["id"]: each["text"] for each in found if each["scope"] == "user"} == self.account.people[
            person
        ]
        self.account.recalls.add(reply["trace_id"])

    def correct(self, person):
        if theirs := self.account.people[person]:
            memory_id, body = self.chance.choice(list(theirs)), self._body(person)
            self.agent.send(
                "PATCH", f"/memories/{memory_id}", {"text": body["text"], "source": body["source"]}
            )
            theirs[memory_id] = body["text"]
            self.account.corrected.append(memory_id)

    def delete(self, person):
        if theirs := self.account.people[person]:
            memory_id = self.chance.choice(list(theirs))
            self.agent.send("DELETE", f"/memories/{memory_id}", expecting=[204, 404])  # 404 if repeated
            del theirs[memory_id]
            self.account.deleted.add(memory_id)

    def share(self, person):
        if len(self.account.shared) < 10:  # so that one recall can still hold everything
            body = self._body(f"colleague-{self.number}", scope="tenant")
            memory_id = self.agent.send("POST", "/memories", body, [202]).json()["memory"]["id"]
            review = next(
                each for each in self.staff.everything("/reviews") if each["memory"]["id"] == memory_id
            )
            self.staff.send("POST", f"/reviews/{review['id']}/approve", {"digest": review["digest"]})
            self.account.shared[memory_id] = body["text"]
            self.account.written.add(memory_id)

    def erase(self, person):
        if self.account.people[person]:
            filed = self.staff.send(
                "POST", "/privacy-requests", {"subject": person, "type": "erasure"}
            ).json()
            self.staff.send("POST", f"/privacy-requests/{filed['id']}/approve", {})
            self.account.erased[person] = filed["id"]
            del self.account.people[person]
            self._welcome()
