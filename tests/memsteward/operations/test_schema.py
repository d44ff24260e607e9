"""What `migrate` does with a schema named pgmq."""

import os

import psycopg
import pytest
from django.core.management import call_command
from pgmq.install import get_embedded_install_sql, get_embedded_sql_version

from memsteward.config.environment import SetupError

pytestmark = pytest.mark.slow


@pytest.fixture
def owner(database):
    """A connection to a database from which our own queue is set aside."""
    with psycopg.connect(os.environ["MEMSTEWARD_OWNER_DATABASE_URL"], autocommit=True) as connection:
        connection.execute("ALTER SCHEMA pgmq RENAME TO set_aside")
        yield connection
        connection.execute("DROP SCHEMA IF EXISTS pgmq CASCADE; ALTER SCHEMA set_aside RENAME TO pgmq")


def migrate():
    call_command("migrate", verbosity=0)


def add_their_queue(owner):
    owner.execute("SELECT pgmq.create('orders'); SELECT pgmq.send('orders', '{}')")


def their_messages(owner):
    return owner.execute("SELECT count(*) FROM pgmq.q_orders").fetchone()[0]


def test_someone_elses_queues_are_left_alone(owner, settings):
    owner.execute(get_embedded_install_sql())
    add_their_queue(owner)
    with pytest.raises(SetupError, match="Set REDIS_URL"):
        migrate()
    settings.REDIS_URL = "redis://127.0.0.1:1/0"  # `migrate` does not connect to it
    migrate()
    assert their_messages(owner) == 1
    with psycopg.connect(os.environ["DATABASE_URL"]) as app, pytest.raises(psycopg.Error, match="denied"):
        their_messages(app)


def test_an_older_queue_of_ours_is_made_anew_unless_another_has_moved_in(owner):
    migrate()
    owner.execute("COMMENT ON SCHEMA pgmq IS '1.0.0'")
    migrate()
    comment = owner.execute("SELECT obj_description('pgmq'::regnamespace, 'pg_namespace')").fetchone()
    assert comment == (get_embedded_sql_version(),)

    add_their_queue(owner)
    migrate()
    owner.execute("COMMENT ON SCHEMA pgmq IS '1.0.0'")
    with pytest.raises(SetupError, match="something else uses"):
        migrate()
    assert their_messages(owner) == 1
