"""Stores of someone else's, on loopback: an HTTP server for stand-ins, and a way into a Postgres by TCP."""

import json
import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from psycopg.conninfo import conninfo_to_dict

from governance import jobs
from governance.models import Job
from tests.world import ok, work
from workflows.compliance.requests import intake
from workflows.compliance.stores import asking
from workflows.models.privacy import PrivacyRequest

ASKS_FOR_TLS = bytes.fromhex("0000000804d2162f")  # the first message of a Postgres client


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw or "{}")

    def one(self, name, default=None):
        return self.query.get(name, [default])[0]


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        url, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, url.path, parse_qs(url.query), self.headers, raw)
        self.server.calls.append(call)
        reply = self.server.outage or self.server.respond(call)
        body = b"OK" if isinstance(reply, int) else json.dumps(reply).encode()
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = answer  # noqa: N815

    def log_message(self, *args):
        pass


@contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def serving(respond, tls=None):
    """`respond` takes a `Call`, and gives JSON or a status. Setting `outage` answers everything with that."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    with running(server):
        server.respond, server.calls, server.outage = respond, [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server


def relay_between(one, another):
    other = {one: another, another: one}
    while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
        other[ready].sendall(data)


def tls_for(name, authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return context


@contextmanager
def by_tcp(url, tls=None):
    """Yield a connection's settings for a private Postgres, which itself listens only on a socket.

    With a server's TLS context, only connections that ask for TLS get through.
    """
    target = conninfo_to_dict(url)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.socket(socket.AF_UNIX) as postgres, suppress(OSError):
                postgres.connect(f"{target['host']}/.s.PGSQL.{target['port']}")
                if tls is None:
                    relay_between(self.request, postgres)
                elif self.request.recv(8) == ASKS_FOR_TLS:
                    self.request.sendall(b"S")
                    with tls.wrap_socket(self.request, server_side=True) as secured:
                        relay_between(secured, postgres)

    with running(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)) as relay:
        login = {"database": target["dbname"], "user": target["user"], "password": target["password"]}
        yield {"host": "127.0.0.1", "port": relay.server_address[1], "sslmode": "disable", **login}


def connect(world, kind, name="Theirs", **settings):
    return ok(world.admin.post("/connections", {"name": name, "kind": kind, "settings": settings}))["id"]


def read_through(world, connection_id, aim="scan", **options):
    run = ok(world.admin.post(f"/connections/{connection_id}/{aim}", options))
    work()
    return ok(world.admin.get(f"/connection-passes/{run['id']}"))


def sent(world, type, subject="alice"):
    """Take a request to the connections alone, leaving what Memsteward itself holds as it is."""
    with world.entered():
        request = intake.receive(world.system, intake.Filing(type=type, subject=subject))
        asking.send(world.system, request)
    work()
    return request.id


def errand_of(world, request_id):
    (errand,) = world.compliance.results(f"/privacy-requests/{request_id}/errands")
    return errand


def result_of(world, request_id):
    errand = errand_of(world, request_id)
    return errand["result"], errand["found"]


def copied(world, subject="alice"):
    request_id = sent(world, "access", subject)
    with world.entered():
        return sorted(each.text for each in asking.copies(PrivacyRequest.objects.get(id=request_id)))


def retry_all():
    """Do what the sweep would, once the pauses have passed."""
    waiting = Job.before_entry.filter(status=Job.Status.WAITING)
    for job_id, created_at in waiting.values_list("id", "created_at"):
        Job.before_entry.filter(id=job_id).update(due_at=created_at)
        jobs.run(job_id)
    work()
