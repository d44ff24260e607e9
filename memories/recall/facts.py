"""All that a recall reads before it chooses: the context, whose memories to search, and what waits."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from governance.actors import AgentActor
from governance.models import Owner
from governance.people.context import Context, More
from governance.people.subjects import context_for, named_in
from governance.tenancy import INSTALLATION_ID

# `waiting` counts what the portal lists: `waiting.waiting_for`, `ageing.asked_of` and unanswered conflicts.
_SQL = """
WITH reach AS MATERIALIZED (
    SELECT %(now)s::timestamptz AS now, ids[1] AS person, ids || %(wider)s::uuid[]
        || ARRAY(SELECT team_id FROM governance_teammember WHERE subject_id = ids[1]) AS owner_ids
    FROM people
)
SELECT
    ARRAY(SELECT json_build_array(id, tenant_id, generation) FROM governance_owner
        WHERE id = ANY(owner_ids) AND generation > 0) AS owners,
    EXISTS(SELECT FROM memories_conflict
        WHERE owner_id = ANY(owner_ids) AND resolution IN ('', 'keep_new', 'keep_old')) AS has_conflicts,
    (SELECT count(*) FROM memories_version version
        WHERE worked_for_id = person AND state = 'pending' AND expires_at > now
        AND (owner_id = person OR 'agreement' = ANY(awaits)) AND 'screening' <> ALL(awaits)
        AND (SELECT head_id IS NOT NULL AND 'quarantined' <> ALL(restrictions)
            FROM memories_memory WHERE id = version.memory_id))
    + (SELECT count(*) FROM memories_memory
        WHERE owner_id = person AND asked_at IS NOT NULL
        AND head_id IS NOT NULL AND status = 'active' AND expires_at > now)
    + (SELECT count(*) FROM memories_conflict
        WHERE asked_id = person AND resolution = '' AND advice = ''
        AND 2 = (SELECT count(*) FROM memories_memory WHERE id IN (older_id, newer_id)
            AND head_id IS NOT NULL AND status = 'active' AND restrictions = '{}' AND expires_at > now)
    ) AS waiting
FROM reach
"""


@dataclass(frozen=True)
class Facts:
    context: Context
    subject_id: UUID | None  # None for a stranger
    owners: list[Owner]  # the person, their teams and the wider scopes, if they ever had a memory
    has_conflicts: bool  # False spares the query for those between the chosen memories
    waiting: int


def load_facts(actor: AgentActor, subject: str | None, now: datetime) -> Facts:
    wider = [actor.application_id, actor.tenant_id, INSTALLATION_ID]
    context = context_for(actor, [subject], More(_SQL, {"wider": wider, "now": now}))
    person, row = named_in(actor, context, subject), context.more
    owners = [
        Owner(id=UUID(owner_id), tenant_id=UUID(tenant_id), generation=generation)
        for owner_id, tenant_id, generation in row.owners
    ]
    return Facts(context, person.id if person else actor.subject_id, owners, row.has_conflicts, row.waiting)
