import os

import pytest
import trustme

from tests.outside import by_tcp, connect, tls_for
from tests.workflows.exchange.connections.test_postgres import theirs as theirs
from tests.world import ok
from workflows.models.connections import Connection

pytestmark = pytest.mark.slow


def test_a_certificate_is_checked_against_the_systems_authorities_or_a_private_one(acme, theirs, monkeypatch):
    theirs.execute("CREATE TABLE notes AS SELECT 1 AS id, 'alice' AS user_id, 'Likes tea' AS text")
    authority = trustme.CA()
    pasted, other = (each.cert_pem.bytes().decode().replace("\n", "") for each in (authority, trustme.CA()))
    with by_tcp(os.environ["MEMSTEWARD_OWNER_DATABASE_URL"], tls_for("localhost", authority)) as login:
        path = f"/connections/{connect(acme, 'postgres', **login, table='theirs.notes')}"

        def problem(host, sslmode, trusted=""):
            chosen = login | {"host": host, "sslmode": sslmode, "authority": trusted}
            ok(acme.admin.patch(path, {"settings": chosen}))
            trial = ok(acme.admin.post(f"{path}/test", {"subject": "alice"}))
            return "" if trial["works"] else trial["message"]

        assert (
            problem("localhost", "verify-full", other + pasted)
            == problem("127.0.0.1", "require", pasted)
            == ""
        )
        assert "certificate" in problem("127.0.0.1", "verify-full", pasted)
        assert "certificate" in problem("localhost", "require", other)
        assert "certificate" in problem("localhost", "verify-full")
        with authority.cert_pem.tempfile() as system:
            monkeypatch.setenv("SSL_CERT_FILE", system)
            assert problem("localhost", "verify-full") == ""
        refused = acme.admin.patch(path, {"settings": login | {"authority": pasted[:-40]}})
        assert "Paste certificates" in refused.content.decode()


def test_a_connection_from_before_a_setting_was_added_still_opens(acme, theirs):
    path = f"/connections/{connect(acme, 'postgres', **theirs.login, table='theirs.notes')}"
    with acme.entered():
        stored = Connection.objects.get()
        del stored.settings["authority"]
        stored.save()
    assert acme.console("admin").get(f"/console{path}").status_code == 200
    assert ok(acme.admin.patch(path, {"name": "Renamed"}))["settings"]["authority"] == ""
