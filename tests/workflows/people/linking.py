from django.db import connections


def alias(api, subject, value, kind="email"):
    return api.post("/subjects/aliases", {"subject": subject, "alias": value, "type": kind})


def merge(api, subject, into, route="merge", **more):
    return api.post(f"/subjects/{route}", {"subject": subject, "into": into, **more})


def columns_with(row_id):
    """Every column of ids, in any table, that holds this one."""
    with connections["owner"].cursor() as cursor:
        cursor.execute(
            "SELECT table_name, column_name, udt_name FROM information_schema.columns "
            "WHERE table_schema = 'public' AND udt_name IN ('uuid', '_uuid')"
        )
        asks = [
            f"SELECT '{table}.{column}' FROM {table} WHERE '{row_id}' = "
            + (f'ANY("{column}")' if kind == "_uuid" else f'"{column}"')
            for table, column, kind in cursor.fetchall()
        ]
        cursor.execute(" UNION ".join(asks))
        return {name for (name,) in cursor.fetchall()}
