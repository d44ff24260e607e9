"""Everything runs in this process, through the actions that the API calls and the job that a worker runs."""

import tracemalloc
import uuid
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.erasing import copying
from benchmarks.speed import filling, texts
from benchmarks.speed.timing import say
from governance import jobs
from governance.actors import SystemActor
from governance.auth.authentication import actor_for_key
from governance.models.base import found
from governance.people.subjects import ensure_subject
from governance.tenancy import in_tenant
from governance.vocabulary import Source
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.vocabulary import Outcome
from memories.writing import writes
from workflows.compliance.erasure import receipts
from workflows.compliance.privacy import approval
from workflows.compliance.requests.intake import Filing

ROUNDS = 5
TIMES_LARGER = 10


class Bench:
    def __init__(self, size: int) -> None:
        filled = filling.fill({})
        self.size, self.system = size, SystemActor(tenant_id=filled.tenant_id)
        self.agent = found(actor_for_key(filled.authorization.split()[1]))

    def write(self, person: str) -> float:
        drafts = [Draft(Content(text), Source.USER_STATEMENT) for text in texts.memories(self.size, seed=0)]
        started = perf_counter()
        outcomes = {writes.remember(self.agent, Address(subject=person), each).outcome for each in drafts}
        seconds = perf_counter() - started
        if outcomes != {Outcome.STORED}:
            raise SystemExit("Not every memory was stored, so the time would mean nothing.")
        copying.keep_pattern(self._id_of(person))
        return seconds

    def copy(self, memories: int) -> str:
        person = uuid.uuid4().hex
        copying.copy_to(self._id_of(person), memories)
        return person

    def erase(self, person: str, memories: int) -> float:
        """Time it from the filing of the request to its signed receipt."""
        started = perf_counter()
        request = approval.file(self.system, Filing(type="erasure", subject=person))
        approval.approve(self.system, request.id)
        for job_id in jobs.due_job_ids():
            jobs.run(job_id)
        seconds = perf_counter() - started
        with in_tenant(self.system.tenant_id):
            receipt = receipts.summary_of(request.id)
        if not receipt or (receipt["status"], receipt["erased"]["memories"]) != ("completed", memories):
            raise SystemExit("The erasure did not complete, so its time would mean nothing.")
        return seconds

    def erase_copy(self, memories: int) -> float:
        person = self.copy(memories)
        filling.settle()
        return self.erase(person, memories)

    def peak_mb(self, memories: int) -> float:
        """Tracing slows the job down, so this is a run of its own."""
        person = self.copy(memories)
        filling.settle()
        tracemalloc.start()
        self.erase(person, memories)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return round(peak / 1e6, 1)

    def _id_of(self, person: str) -> uuid.UUID:
        with in_tenant(self.system.tenant_id):
            return ensure_subject(self.system, person).id


def measure(size: int) -> dict[str, Any]:
    bench = Bench(size)
    say("Writing")
    written = bench.write("original")
    filling.settle()
    say("Erasing")
    erased = bench.erase("original", size)
    small = median(bench.erase_copy(size) for _ in range(ROUNDS))
    say("Filling the larger store")
    for _ in range(TIMES_LARGER - 1):
        bench.copy(size)
    large = median(bench.erase_copy(size) for _ in range(ROUNDS))
    say("Tracing memory")
    return {
        "memories": size,
        "write_seconds": round(written, 1),
        "erase_seconds": round(erased, 2),
        "write_over_erase": round(written / erased),
        "seconds_by_store": {str(size): round(small, 2), str(size * TIMES_LARGER): round(large, 2)},
        "large_over_small": round(large / small, 2),
        "peak_mb_by_memories": {str(each): bench.peak_mb(each) for each in (size // 4, size)},
    }
