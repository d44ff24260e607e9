"""A process with the real settings asks a real broker a question, over TLS."""

import os
import subprocess
import sys
from urllib.parse import urlencode

import pytest
import trustme

from memsteward.operations.local import conda_forge
from tests.memsteward.operations.local.running import eventually, free_port, is_listening
from tests.outside import by_tcp, tls_for

pytestmark = pytest.mark.slow

ASK = """
from memsteward.celery import app
with app.connection_for_write() as connection:
    connection.ensure_connection(max_retries=0)
    print("queue:", connection.default_channel._has_queue("none"))
"""


@pytest.fixture
def authority(tmp_path):
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "ours.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    return made


def asked(**environment):
    command = [sys.executable, "-c", ASK]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=60)
    return done.stdout + done.stderr


def test_the_queue_in_postgres_is_reached_with_the_urls_options(database, authority, tmp_path):
    with by_tcp(os.environ["DATABASE_URL"], tls_for("127.0.0.1", authority)) as login:
        url = "postgresql://{user}:{password}@{host}:{port}/{database}?".format(**login)

        def trusting(name, **more):
            query = {"sslmode": "verify-full", "sslrootcert": tmp_path / name, **more}
            return asked(DATABASE_URL=url + urlencode(query), PGSSLMODE="disable")

        assert trusting("ours.pem") == "queue: False\n"
        assert "certificate verify failed" in trusting("other.pem")
        assert "no_such_setting" in trusting("ours.pem", options="--no_such_setting=1")


def test_the_certificate_of_redis_is_checked(authority, tmp_path):
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "redis.pem")
    port = free_port()
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    files = "--tls-cert-file redis.pem --tls-key-file redis.pem"
    command = [conda_forge.find("redis-server"), *options.split(), *files.split(), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: is_listening(port))
            trusted = "?" + urlencode({"ssl_ca_certs": tmp_path / "ours.pem"})
            assert asked(REDIS_URL=f"rediss://127.0.0.1:{port}/0{trusted}") == "queue: False\n"
            assert "certificate verify failed" in asked(REDIS_URL=f"rediss://127.0.0.1:{port}/0")
            assert "mismatch" in asked(REDIS_URL=f"rediss://localhost:{port}/0{trusted}")
        finally:
            server.kill()
