"""Stores a little of everything, and reads it all back. Run by `memsteward shell`, in a folder of its own.

For each release, in an empty MEMSTEWARD_DATA_DIR:

    memsteward migrate
    memsteward shell -c "from tests.releases.contents import freeze; freeze('tests/releases/VERSION')"
"""

import hashlib
import json
import shutil
from datetime import datetime
from pathlib import Path

import time_machine
from django.apps import apps
from django.core.management import call_command
from django.template.loader import render_to_string
from django.utils import timezone

from audit.models import Event
from governance.fields import EncryptedField
from governance.models import AppliedEntry, Hold
from governance.tenancy import in_tenant
from governance.vault import keys
from governance.vault.models import JournalEntry
from memories.models import Block, Memory
from memsteward.config import environment
from memsteward.operations.drill import planting
from memsteward.operations.drill.company import Caller, Company
from workflows.compliance.erasure import signed
from workflows.evidence import sealing
from workflows.models.erasure import Erasure
from workflows.replay import replay

QUESTION = {"subject": "alice", "query": "Which city is home?"}


def plain_values():
    """Return a digest of each encrypted value as it decrypts, by its column and row."""
    found = {}
    for model in apps.get_models():
        for field in (each for each in model._meta.concrete_fields if isinstance(each, EncryptedField)):
            rows = model._base_manager.using("owner").filter(**{f"{field.name}__isnull": False})
            for pk, stored in rows.values_list("pk", field.name):
                plain = field.encode(field.decrypt(pk, stored))
                found[f"{model._meta.label}.{field.name} {pk}"] = hashlib.sha256(plain).hexdigest()[:12]
    return found


def freeze(name):
    folder, company = Path(name), Company()
    folder.mkdir()
    home = company.remember("alice", "Lives in Lisbon", key="home")
    company.remember("bob", "Lives in Porto")
    erasure = company.request("erasure", "bob")
    company.confirm_paper_files(erasure)
    company.work()
    planting.plant(company, planting.Person(), planting.Person())
    sealing.seal_all()
    call_command("backup", str(folder / "database.backup"))
    call_command("backup_vault", str(folder / "vault.sqlite3"))
    shutil.copy(environment.master_key_file(), folder)
    facts = {
        "note": "Made up for this test, keys included.",
        "at": timezone.now().isoformat(),
        "agent": company.agent.key,
        "officer": company.officer.key,
        "home": home,
        "erasure": erasure,
        # A restore ends every portal link, on purpose.
        "values": {name: each for name, each in plain_values().items() if ".PortalLink." not in name},
    }
    (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


def check(name):
    facts = json.loads((Path(name) / "facts.json").read_text())
    assert facts["values"].items() <= plain_values().items()
    agent, officer = Caller(facts["agent"]), Caller(facts["officer"])
    with time_machine.travel(datetime.fromisoformat(facts["at"])):
        _check_trail(officer)
        _check_traces(officer)
        assert [each["id"] for each in agent.post("/recall", **QUESTION)["results"]] == [facts["home"]]
        again = agent.post("/memories", subject="alice", text="Lives in Lisbon", key="home")
        assert again["outcome"] == "duplicate"
        old = {"observed_at": "2020-01-01T00:00:00Z"}
        assert agent.status("POST", "/memories", subject="bob", text="Lives in Porto", **old) == 422
        assert officer.get(f"/privacy-requests/{facts['erasure']}")["receipt"]["erased"]["memories"] == 1
        _check_receipt(facts)
        verification = officer.post("/audit/verifications")
        Company.work(None)
        assert officer.get(f"/audit/verifications/{verification['id']}")["status"] == "verified"
        _check_journal()
    print("It opens whole.")


def _check_journal():
    """The entries in which the release sealed a row replay, and bring back the rows that are missing."""
    sealed = JournalEntry.objects.filter(facts__has_any_keys=["row", "request"])
    values = plain_values()
    for model in (Hold, Block):
        assert model._base_manager.using("owner").all().delete()[0]
    AppliedEntry.objects.filter(entry_id__in=[entry.id for entry in sealed]).delete()
    AppliedEntry.objects.update(is_bookmark=False)  # a database that lacks them has not read past them
    replay()
    assert values.items() <= plain_values().items()
    replayed = Event.objects.using("owner").filter(action="journal.replayed", result="ok")
    assert {each.details["kind"] for each in replayed} == {entry.kind for entry in sealed}


def _check_trail(officer):
    """A memory's id finds every stored event that holds it, uses included."""
    ours = Event.objects.using("owner").filter(
        tenant_id__in=Memory._base_manager.using("owner").values("tenant_id")
    )
    stored = {str(event.event_id): json.dumps(event.as_record()) for event in ours}
    actions = set()
    for memory_id in map(str, Memory._base_manager.using("owner").values_list("id", flat=True)):
        found = officer.get(f"/audit/events?memory_id={memory_id}&limit=500")["results"]
        assert {each["event_id"] for each in found} == {
            key for key, text in stored.items() if memory_id in text
        }
        actions |= {each["action"] for each in found}
    assert {"memory.created", "memory.used"} <= actions


def _check_traces(officer):
    """Each lists, in their order, the versions that its event names."""
    traces = officer.get("/traces")["results"]
    lengths = []
    for trace in (officer.get(f"/traces/{each['id']}") for each in traces):
        event = Event.objects.using("owner").get(resource_id=trace["id"], action="memory.used")
        supplied = [*trace["results"], *trace["standing"]]
        assert [{"id": each["id"], "version": each["version"]} for each in supplied] == event.details[
            "memories"
        ]
        assert all(each["score"] > 0 for each in trace["results"])
        lengths.append(len(supplied))
    assert max(lengths) > 0


def _check_receipt(facts):
    """It still verifies, and its person's page still shows it."""
    erasure = Erasure._base_manager.using("owner").get(id=facts["erasure"])
    with in_tenant(erasure.tenant_id):
        assert (
            "Erased: memories (1)"
            in signed.check(erasure.receipt, keys.signer(erasure.tenant_id).verifier)[2]
        )
        page = render_to_string("shared/_erasure_receipt.html", {"receipt": signed.read(erasure.receipt)})
    assert "own data was destroyed" in page
