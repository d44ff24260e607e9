from datetime import UTC, datetime

from django.db import connection, connections

from governance.db import rows
from memories.models import Memory


def plans():
    listed = rows.fetch("SELECT statement, generic_plans FROM pg_prepared_statements")
    return {statement: generic for statement, generic in listed if "pg_prepared" not in statement}


def test_a_query_is_planned_with_its_values_however_often_it_runs(acme):
    with acme.entered():
        for _ in range(12):
            Memory.objects.filter(purpose="rare").exists()
        assert not [each for each in plans() if '"purpose" = $' in each]
        assert rows.fetch("SELECT current_setting('jit')") == [("off",)]


def test_recalls_and_writes_come_to_use_kept_plans(acme):
    for number in range(8):
        acme.agent.remember(f"Owns kite number {number}")
        acme.agent.recall("kites")
    contexts = [generic for statement, generic in plans().items() if "AS named_ids" in statement]
    assert len(contexts) == 3
    assert min(contexts) > 0


def test_times_are_read_in_utc(acme):
    ((moment,),) = rows.fetch("SELECT '2026-07-01 14:30:00.25+02'::timestamptz")
    assert (moment, moment.tzinfo) == (datetime(2026, 7, 1, 12, 30, 0, 250_000, UTC), UTC)


def test_a_connection_that_the_server_has_ended_is_noticed_before_it_is_used(acme):
    other = connections.create_connection("default")
    other.ensure_connection()
    assert other.is_usable()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 5000)", [other.connection.info.backend_pid])
    assert not other.is_usable()
    other.close()
