"""The conflicts that bear on a recall. It is SQL because every recall for an owner with any runs it."""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from governance.db import rows
from memories.models import Conflict

# `is_in_use` is as in `access.conflicts.undecided`.
_SIDE = """
SELECT scope, status,
    status = 'active' AND restrictions = '{}' AND head_id IS NOT NULL AND expires_at > now AS is_in_use,
    (SELECT coalesce(reaffirmed_at, observed_at) FROM memories_version WHERE id = head_id) AS last_said
FROM memories_memory
"""
# `given` hides the parameters from the planner, as in `governance.people.context`.
_SQL = f"""
WITH given AS MATERIALIZED (SELECT %s::uuid[] AS ids, %s::uuid[] AS owner_ids, %s::timestamptz AS now),
involved AS MATERIALIZED (
    SELECT * FROM memories_conflict
    WHERE older_id = ANY((SELECT ids FROM given)::uuid[]) OR newer_id = ANY((SELECT ids FROM given)::uuid[])
)
SELECT {rows.columns(Conflict)}, newer.last_said >= older.last_said
FROM given, involved AS memories_conflict,
    LATERAL ({_SIDE} WHERE id = older_id) older, LATERAL ({_SIDE} WHERE id = newer_id) newer
WHERE owner_id = ANY(owner_ids) AND (
    resolution = 'keep_new' AND older_id = ANY(ids) AND older.status = 'superseded'
    OR older.is_in_use AND newer.is_in_use
        AND (resolution = '' OR resolution IN ('keep_new', 'keep_old') AND older.scope <> newer.scope)
)
ORDER BY newer.last_said
"""


def touching(memory_ids: Collection[UUID], owner_ids: Collection[UUID]) -> list[Conflict]:
    """Return the open ones, these owners' exceptions, and those that the memories have lost.

    They come in the order of their newer sides. What was said again after the newer is no longer outdated.
    """
    if not (memory_ids and owner_ids):
        return []
    conflicts = []
    for *values, is_later in rows.fetch(_SQL, list(memory_ids), list(owner_ids), timezone.now()):
        conflicts.append(conflict := rows.instance(Conflict, values))
        conflict.outdates = conflict.outdates and bool(is_later)
    return conflicts
