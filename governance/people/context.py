"""The facts by which a recall or a write is judged, read in one statement and then passed on as an argument.

One statement sees one moment, so the policy, the purposes and a person's choices always belong together.
It is SQL because building it with the ORM takes several times as long as running it.

Its parameters pass through a materialised row, `given`. Seeing their values, the planner would think a fresh
plan cheaper than the kept one, and making that plan takes most of the time.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS

from audit.inserting import PREPARED
from governance.models import Purpose, Subject
from governance.people.choices import Choices, choices_of, choices_on
from governance.policy import Policy, Rules

_PURPOSE_COLUMNS = ["id", "slug", "name", "basis", "retention_days", "is_default", "notice_number"]

# It returns a row for each person, and one without a person that holds everything else.
# A person's own id comes before anyone's alias, and a literal alias before a normal form.
_SQL = """
WITH given AS MATERIALIZED (SELECT %(literal)s::bytea[] AS literals, %(normal)s::bytea[] AS normals),
named AS MATERIALIZED (
    SELECT ARRAY(
        SELECT coalesce(
            (SELECT id FROM governance_subject WHERE lookup = asked.literal AND erased_at IS NULL),
            (SELECT subject_id FROM governance_alias WHERE lookup IN (asked.literal, asked.normal)
                AND NOT ended ORDER BY lookup <> asked.literal LIMIT 1)
        )
        FROM unnest(literals, normals) WITH ORDINALITY asked(literal, normal, place) ORDER BY place
    ) AS ids FROM given
),
people AS MATERIALIZED (SELECT ids || %(ids)s::uuid[] AS ids FROM named)
SELECT * FROM (SELECT * FROM governance_subject WHERE id = ANY((SELECT ids FROM people)::uuid[])) person
FULL JOIN (
    SELECT
        (SELECT ids FROM named) AS named_ids,
        (SELECT json_build_array(number, rules) FROM governance_policyversion
            WHERE activated_at IS NOT NULL ORDER BY number DESC LIMIT 1) AS policy,
        ARRAY(SELECT json_build_array({purpose}) FROM governance_purpose
            ORDER BY is_default DESC, created_at, slug) AS purposes,
        more.*
    FROM ({more}) more
) facts ON false
"""


@dataclass(frozen=True)
class More:
    """A caller's own facts: a query for one row, which finds the people's ids in `people.ids`."""

    sql: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class Context:
    policy: Policy
    purposes: Mapping[str, Purpose]
    people: Mapping[UUID, Subject]
    named: Mapping[str, Subject]  # those who are known, by the host's id that was asked for
    more: Any  # its attributes are the columns of `More`

    def choices(self, subject_id: UUID | None) -> Choices:
        person = self.people.get(subject_id) if subject_id else None
        return choices_on(person) if person else choices_of(subject_id)


def load_context(
    ids: Iterable[UUID | None] = (),
    lookups: Mapping[str, list[bytes]] | None = None,
    more: More | None = None,
) -> Context:
    """Load the present tenant's rules, and the people who have these ids or are found by these lookups."""
    lookups, more = lookups or {}, more or More("SELECT", {})
    parameters = {
        "ids": list(set(ids)),
        "literal": [each[0] for each in lookups.values()],
        "normal": [each[-1] for each in lookups.values()],
        **more.parameters,
    }
    sql = _SQL.format(purpose=", ".join(_PURPOSE_COLUMNS), more=more.sql) + PREPARED
    people: dict[Any, Any] = {row.id: row for row in Subject.objects.raw(sql, parameters)}
    facts = people.pop(None)
    number, rules = facts.policy
    purposes = (
        Purpose.from_db(DEFAULT_DB_ALIAS, _PURPOSE_COLUMNS, [UUID(purpose_id), *rest])
        for purpose_id, *rest in facts.purposes
    )
    return Context(
        policy=Policy(number, Rules(**rules)),
        purposes={each.slug: each for each in purposes},
        people=people,
        named={name: people[each] for name, each in zip(lookups, facts.named_ids, strict=True) if each},
        more=facts,
    )
