"""Sealing, proving, searching, exporting and verifying one tenant's log, in a scratch installation."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import median
from typing import Any
from uuid import UUID

from benchmarks.scratch import scratch_installation

Results = dict[str, Any]

EVENTS = int(os.environ.get("MEMSTEWARD_BENCHMARK_EVENTS", 1_000_000))
PROOFS = 200
POPULAR = UUID(int=1)
# Each is a recall that supplied two memories, the commonest event. One in ten supplied the popular one.
_FILL = """
    INSERT INTO audit_event (
        schema_version, event_id, timestamp, correlation_id, tenant_id, actor_type, actor_id, actor_role,
        agent_id, subject_id, action, resource_type, resource_id, tool_name, model, policy_decision,
        policy_version, result, details
    )
    SELECT 1, gen_random_uuid(), clock_timestamp(), md5(n::text), %(tenant)s, 'agent', %(tenant)s, '',
        %(tenant)s, md5((n %% 1000)::text)::uuid, 'memory.used', 'trace', gen_random_uuid(), '', '', 'allow',
        1, 'ok', jsonb_build_object('purpose', 'personalization', 'memories', jsonb_build_array(
            jsonb_build_object('id', gen_random_uuid(), 'version', 1),
            jsonb_build_object(
                'id', CASE WHEN n %% 10 = 0 THEN %(popular)s ELSE gen_random_uuid() END, 'version', 2
            )
        ))
    FROM generate_series(1, %(count)s) AS n
"""


def run(data: Path | None) -> Results:
    with scratch_installation(durable=True), tempfile.TemporaryDirectory() as folder:
        return _measure(Path(folder, "audit.jsonl"))


def _measure(path: Path) -> Results:
    from django.db import connections

    from governance import tenants
    from governance.db import streaming
    from governance.vault.keys import signer
    from workflows.evidence import exports, sealing

    tenant_id = tenants.create_tenant("benchmark").id
    with connections["owner"].cursor() as cursor:
        cursor.execute(_FILL, {"tenant": tenant_id, "count": EVENTS, "popular": POPULAR})
        cursor.execute("VACUUM ANALYZE")

    def export() -> None:
        lines = exports.json_lines(line.as_json() for line in exports.verifiable(tenant_id, None, {}))
        with path.open("wb") as file:
            file.writelines(streaming.inside(tenant_id, lines))

    command = ["memsteward", "audit", "verify", str(path), "--key", str(signer(tenant_id).verifier)]
    results: Results = {
        "events": EVENTS,
        "sealed_per_second": EVENTS / _seconds(lambda: sealing.seal(tenant_id)),
    }
    results |= _memory_ms(tenant_id)
    results["proof_ms"], before = _proof_ms(tenant_id), _peak_mb()
    results["exported_per_second"] = EVENTS / _seconds(export)
    results["export_mb"], results["export_added_memory_mb"] = path.stat().st_size / 1e6, _peak_mb() - before
    results["verified_per_second"] = EVENTS / _seconds(
        lambda: subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
    )
    return results


def _memory_ms(tenant_id: UUID) -> Results:
    from django.db.models import F

    from audit.models import Event
    from governance.grants import trail
    from governance.tenancy import in_tenant
    from memories.access import uses

    def oldest_page() -> list[Event]:
        return list(trail.naming(Event.objects.all(), POPULAR).order_by(F("at"), "id")[:50])

    with in_tenant(tenant_id):
        return {
            "memory_events_page_ms": 1000 * median(_seconds(oldest_page) for _ in range(20)),
            "memory_use_count_ms": 1000 * median(_seconds(uses.counts, [POPULAR]) for _ in range(20)),
        }


def _proof_ms(tenant_id: UUID) -> float:
    from audit.models import Leaf
    from governance.tenancy import in_tenant
    from workflows.evidence import proving

    with in_tenant(tenant_id):
        leaves = Leaf.objects.filter(log=1, index__in=Random(1).sample(range(EVENTS), PROOFS))
        event_ids = list(leaves.values_list("event_id", flat=True))
        return 1000 * median(_seconds(proving.inclusion, tenant_id, each) for each in event_ids)


def _seconds(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def report(results: Results) -> str:
    return "\n".join(f"{name.replace('_', ' '):<26}{value:>12,.1f}" for name, value in results.items())
