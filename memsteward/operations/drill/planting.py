"""Puts a person's marker into every store of content, each time through the door that an agent would use.

The drill fails if the inventory lists a store that got no marker. So a new store needs a line here.
"""

import base64
import io
import secrets
from dataclasses import dataclass, field

from governance.auth.authentication import actor_for_key
from governance.models.base import found
from memsteward.operations.drill.company import Company
from workflows.exchange.imports import uploading
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.options import Options


def new_marker() -> str:
    """A word that occurs nowhere by chance, and that screening does not take for a secret."""
    return "".join(secrets.choice("bdfgklmnprstvz") + secrets.choice("aeiou") for _ in range(8))


@dataclass
class Person:
    marker: str = field(default_factory=new_marker)  # their id too
    memory_id: str = ""
    hold_id: str = ""
    open_request_id: str = ""


def plant(company: Company, *people: Person) -> None:
    for person in people:
        for lasting in (_memories, _alias, _session, _run, _thread, _requests):
            lasting(company, person)
    # The next job would clear these, so the backup catches them as it would in a busy hour.
    for person in people:
        for passing in (_outside_copy, _conversation, _own_upload, _portal_link):
            passing(company, person)
    _upload(
        company,
        "subject,text\n" + "".join(f"{each.marker},Grows {each.marker}\n" for each in people),
        Mapping(),
    )


def _memories(company: Company, person: Person) -> None:
    agent, marker = company.agent, person.marker
    person.memory_id = company.remember(
        marker, f"Has a cat called {marker}", tags=[marker], metadata={"pet": marker}
    )
    agent.call(
        "PATCH",
        f"/memories/{person.memory_id}",
        text=f"Has a dog called {marker}",
        source={"type": "user_statement"},
    )
    unwanted = company.remember(marker, f"Sails a boat named {marker}")
    agent.call("DELETE", f"/memories/{unwanted}?block_relearning=true")
    agent.post("/recall", subject=marker, query=f"Who is {marker}?")
    agent.post(
        "/context",
        subject=marker,
        query=marker,
        max_tokens=500,
        passages=[{"text": "A leaflet", "source": marker}],
    )
    rating = {"memory_id": person.memory_id, "feedback": "POSITIVE", "feedback_reason": marker}
    agent.post("http://127.0.0.1/compat/mem0/v1/feedback/", **rating)


def _alias(company: Company, person: Person) -> None:
    address = f"{person.marker}@example.com"
    company.officer.post("/subjects/aliases", subject=person.marker, alias=address, type="email")


def _session(company: Company, person: Person) -> None:
    agent, marker = company.agent, person.marker
    session = f"/sessions/{agent.post('/sessions', subject=marker, name=marker)['id']}"
    agent.post(f"{session}/turns", role="user", content=f"Tell me about {marker}")
    agent.call("PUT", f"{session}/values", name="topic", value=marker)


def _run(company: Company, person: Person) -> None:
    agent, marker = company.agent, person.marker
    # Only under a hold is a checkpoint kept once another replaces it.
    person.hold_id = company.officer.post("/holds", subject=marker, reason="For the drill")["id"]
    run = agent.post("/runs", workflow="drill", subject=marker, checkpoint=marker)
    step = {"name": "look", "output": marker, "checkpoint": [marker]}
    agent.post(f"/runs/{run['id']}/steps", version=run["version"], **step)
    agent.post("/tool-calls", tool="look", run=run["id"], arguments={"for": marker})
    agent.post(f"/runs/{run['id']}/approvals", tool="refund", resource=marker)


def _thread(company: Company, person: Person) -> None:
    position = {"thread": person.marker, "subject": person.marker, "namespace": "drill", "checkpoint": "1"}
    data = base64.b64encode(person.marker.encode()).decode()
    company.agent.call("PUT", "/threads/checkpoints", **position, data=data)
    company.agent.call("PUT", "/threads/writes", **position, writes=[{"slot": "a", "data": data}])


def _requests(company: Company, person: Person) -> None:
    company.confirm_paper_files(company.request("access", person.marker), findings=person.marker)
    person.open_request_id = company.request("access", person.marker)


def _outside_copy(company: Company, person: Person) -> None:
    company.confirm_paper_files(person.open_request_id, findings=person.marker)


def _conversation(company: Company, person: Person) -> None:
    turns = [{"role": "user", "content": f"My horse is called {person.marker}."}]
    company.agent.post("/extractions", subject=person.marker, turns=turns)


def _portal_link(company: Company, person: Person) -> None:
    company.admin.call("PATCH", "/portal-settings", return_origins=["https://app.example"])
    back = f"https://app.example/{person.marker}"
    company.agent.post("/portal-links", subject=person.marker, return_url=back)


def _own_upload(company: Company, person: Person) -> None:
    _upload(company, f"text,kind\nCollects {person.marker},fact\n", Mapping(subject=person.marker))


def _upload(company: Company, table: str, mapping: Mapping) -> None:
    uploading.upload_file(
        found(actor_for_key(company.admin.key)), io.BytesIO(table.encode()), Options(), mapping
    )
