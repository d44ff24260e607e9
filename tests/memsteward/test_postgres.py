from django.db import connection, connections


def test_a_connection_that_the_server_ended_a_moment_ago_is_not_taken_for_usable(database):
    other = connections.create_connection("default")
    other.ensure_connection()
    assert other.is_usable()
    assert other.is_usable()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 5000)", [other.connection.info.backend_pid])
    assert not other.is_usable()
    other.close()
