"""What an erasure waits for, and what it does not."""

from django.db import connection, connections, transaction

from governance.tenancy import INSTALLATION_ID
from tests.workflows.compliance.privacy.desk import Desk
from tests.world import at_once


def test_it_needs_no_lock_that_other_tenants_share(acme):
    acme.agent.remember("Likes tea")
    acme.share("Water boils at 100 degrees", "global", subject="bob")
    desk = Desk(acme)

    def erase():
        connection.cursor().execute("SET lock_timeout = '5s'")
        return desk.read(desk.run("erasure"))["status"]

    with transaction.atomic("owner"), connections["owner"].cursor() as cursor:
        cursor.execute("SELECT FROM governance_owner WHERE id = %s FOR NO KEY UPDATE", [INSTALLATION_ID])
        assert at_once(erase) == ["completed"]
