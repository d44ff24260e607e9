"""What an erasure waits for, and what it does not."""

from django.db import OperationalError, connection, connections, transaction

from governance.db import locks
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


def test_it_waits_for_its_own_tenants_global_writes_which_do_not_wait_for_each_other(acme, globex):
    def takes(lock, world):
        try:
            with world.entered():
                connection.cursor().execute("SET LOCAL lock_timeout = '200ms'")
                lock(world.system.tenant_id)
        except OperationalError:
            return False
        return True

    with acme.entered():
        acme.agent.remember("Water boils at 100 degrees", scope="global")
        assert at_once(lambda: takes(locks.note_global_write, acme)) == [True]
        assert at_once(lambda: takes(locks.wait_for_global_writes, globex)) == [True]
        assert at_once(lambda: takes(locks.wait_for_global_writes, acme)) == [False]
