"""What one tenant's trouble costs another, and what idle tenants cost, with `memsteward up`."""

import json
import os
import socketserver
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.scratch import scratch_installation
from benchmarks.speed.site import Caller, Site, served

_IDLE_TENANTS, _SETTLING_SECONDS, _IDLE_SECONDS = 50, 30, 30
_SERIAL = count()


class _Endless(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        with suppress(OSError):
            while True:
                self.request.sendall(b"HTTP/1.1 102 Processing\r\n\r\n")
                time.sleep(1)


@contextmanager
def _hanging_server() -> Iterator[str]:
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Endless) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


class _Tenant:
    def __init__(self, slug: str) -> None:
        from governance.agents.registry import AgentSpec
        from governance.permissions import AGENT_PERMISSIONS
        from governance.staff.members import Duties
        from workflows.provisioning import AgentPlan, Plan, StaffPlan, provision

        email = f"staff@{slug}.example"
        staff = StaffPlan(email=email, duties=Duties(roles=["admin", "compliance"]), key=True)
        agent = AgentPlan(spec=AgentSpec(slug="agent", permissions=AGENT_PERMISSIONS))
        keys = provision(Plan(slug=slug, staff=[staff], agents=[agent]))
        self._keys = {"agent": keys["agent"], "staff": keys[email]}

    def caller(self, site: Site, who: str) -> Caller:
        return Caller(site, Authorization=f"Bearer {self._keys[who]}")


def run(data: Path | None) -> dict[str, Any]:
    os.environ["MEMSTEWARD_ALLOW_PRIVATE_ADDRESSES"] = "true"
    with scratch_installation(), _hanging_server() as url:
        noisy, quiet, *_idle = (_Tenant(f"tenant-{number}") for number in range(_IDLE_TENANTS))
        with served() as site:
            time.sleep(_SETTLING_SECONDS)
            results = {"idle_percent_of_a_core": _busy_percent(site), "erasure_s": _erasure(site, quiet)}
            results["slowest_recall_ms"] = _slowest_recall(site, quiet)
            _make_trouble(site, noisy, url)
            results["erasure_beside_trouble_s"] = _erasure(site, quiet)
            for _ in range(16):
                threading.Thread(target=_test_endpoint, args=[site, noisy], daemon=True).start()
            time.sleep(1)
            return results | {"slowest_recall_beside_trouble_ms": _slowest_recall(site, quiet)}


def _busy_percent(site: Site) -> float:
    """Of all that `up` has started, and of Postgres, which this process has."""

    def ticks() -> int:
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
        rows = [line.split() for line in listing.splitlines()]
        postmaster = next(Path(os.environ["MEMSTEWARD_DATA_DIR"]).rglob("postmaster.pid"))
        ours = {str(site.pid), postmaster.read_text().split()[0]}
        while more := {pid for pid, parent in rows if parent in ours} - ours:
            ours |= more
        # Each process's own time, and that of its children which have ended.
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in ours)
        return sum(sum(map(int, fields[11:15])) for fields in stats)

    before = ticks()
    time.sleep(_IDLE_SECONDS)
    return round(100 * (ticks() - before) / os.sysconf("SC_CLK_TCK") / _IDLE_SECONDS, 1)


def _make_trouble(site: Site, tenant: _Tenant, url: str) -> None:
    staff, agent = tenant.caller(site, "staff"), tenant.caller(site, "agent")
    staff.send("PUT", "/api/v1/model-endpoint", {"url": url, "model": "hangs"})
    staff.send("POST", "/api/v1/webhooks", {"url": url, "topics": ["deletions"]})
    for number in range(10):
        said = {"subject": "collector", "text": f"Has {number} kites"}
        stored = agent.send("POST", "/api/v1/memories", said)
        agent.send("DELETE", f"/api/v1/memories/{json.loads(stored)['memory']['id']}")
        turns = [{"role": "user", "content": "I live in Lisbon."}]
        agent.send("POST", "/api/v1/extractions", {"subject": f"person-{number}", "turns": turns})
    time.sleep(10)


def _test_endpoint(site: Site, tenant: _Tenant) -> None:
    with suppress(RuntimeError, OSError):
        tenant.caller(site, "staff").send("POST", "/api/v1/model-endpoint/test")


def _erasure(site: Site, tenant: _Tenant) -> float:
    """The median of five, each of a person with 20 memories."""
    staff, agent, seconds = tenant.caller(site, "staff"), tenant.caller(site, "agent"), []
    for _ in range(5):
        person = f"leaver-{next(_SERIAL)}"
        for number in range(20):
            agent.write(person, f"Owns kite number {number}")
        filed = staff.send("POST", "/api/v1/privacy-requests", {"subject": person, "type": "erasure"})
        address, start = f"/api/v1/privacy-requests/{json.loads(filed)['id']}", time.perf_counter()
        staff.send("POST", f"{address}/approve")
        while json.loads(staff.send("GET", address))["status"] != "completed":
            time.sleep(0.1)
        seconds.append(time.perf_counter() - start)
    return round(statistics.median(seconds), 2)


def _slowest_recall(site: Site, tenant: _Tenant) -> float:
    """Of 40, each on a new connection, so that they reach both web processes."""
    tenant.caller(site, "agent").write("stayer", "Collects maps")
    return round(
        1000 * max(_timed(lambda: tenant.caller(site, "agent").recall("stayer", "maps")) for _ in range(40))
    )


def _timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def report(results: dict[str, Any]) -> str:
    return "\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in results.items())
