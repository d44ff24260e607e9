"""Finds out in one statement which of the look-ups in `weighing` could find anything.

Most writes meet nothing that their owner has or has forgotten, and then make none of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from governance.actors import Actor
from governance.people.context import Context, More, load_context
from governance.vocabulary import Scope
from memories.admission import candidates
from memories.admission.judging import Case
from memories.lifecycle.retractions import LONG_AGO
from memories.versions import transitions

# The last two repeat the conditions of `memory_restricted` and `memory_changed`, so as to use those indexes.
_SQL = """
WITH given AS MATERIALIZED (
    SELECT %(owners)s::uuid[] AS owners, %(digests)s::bytea[] AS digests, %(texts)s::bytea[] AS texts,
        %(keys)s::bytea[] AS keys, %(since)s::timestamptz AS since, %(backdated)s::boolean AS backdated
),
stones AS (
    SELECT owner_id, text_digest, key_digest, fingerprint FROM memories_tombstone
    WHERE owner_id = ANY((SELECT owners FROM given)::uuid[]) AND created_at > (SELECT since FROM given)
)
SELECT
    ARRAY(SELECT digest FROM memories_version
        WHERE owner_id = ANY(owners) AND digest = ANY(digests)) AS twins,
    ARRAY(SELECT key_digest FROM memories_memory
        WHERE owner_id = ANY(owners) AND key_digest = ANY(given.keys)) AS keys,
    ARRAY(SELECT DISTINCT digest FROM stones, unnest(ARRAY[text_digest, key_digest]) digest
        WHERE digest = ANY(texts || given.keys)) AS deleted,
    ARRAY(SELECT DISTINCT owner_id FROM stones WHERE fingerprint IS NOT NULL) AS with_fingerprints,
    ARRAY(SELECT DISTINCT owner_id FROM memories_block WHERE owner_id = ANY(owners)) AS with_blocks,
    ARRAY(SELECT DISTINCT owner_id FROM memories_memory WHERE owner_id = ANY(owners)
        AND restrictions <> '{}' AND head_id IS NOT NULL AND 'suppressed' = ANY(restrictions)) AS with_pauses,
    ARRAY(SELECT DISTINCT owner_id FROM memories_memory WHERE backdated AND owner_id = ANY(owners)
        AND (last_number > 1 OR status = 'superseded')) AS with_corrections
FROM given
"""


@dataclass(frozen=True)
class Leads:
    """Which look-ups are worth making for one write. By default, all of them."""

    twin: bool = True
    key: bool = True
    deletions: bool = True
    blocks: bool = True
    pauses: bool = True
    corrections: bool = True

    @property
    def compares_meanings(self) -> bool:
        return self.deletions or self.blocks or self.pauses or self.corrections


def load_with_leads(actor: Actor, cases: Sequence[Case]) -> tuple[Context, list[Leads]]:
    """Return the context as it is now, and each case's leads. A case can also meet an earlier one."""
    digests, texts, keys = zip(*map(_digests, cases), strict=True)
    since = min(case.learned_at or LONG_AGO for case in cases)
    parameters = {
        "owners": list({each for case in cases for each in (case.place.owner_id, case.place.subject_id)}),
        "digests": list(digests),
        "texts": list(texts),
        "keys": [key for key in keys if key],
        "since": since,
        "backdated": since < actor.started_at,
    }
    context = load_context([case.place.subject_id for case in cases], more=More(_SQL, parameters))
    met, leads = context.more, []
    seen, deleted = {*met.twins, *met.keys}, set(met.deleted)
    corrected = set(met.with_corrections)
    for case, digest, text, key in zip(cases, digests, texts, keys, strict=True):
        place, person = case.place, context.people.get(case.place.owner_id)
        both = {place.owner_id, place.subject_id}
        found = Leads(
            twin=digest in seen,
            key=key in seen,
            deletions=not (deleted.isdisjoint({text, key}) and both.isdisjoint(met.with_fingerprints))
            # The tombstones that a merge has brought have digests under the former person's key.
            or bool(person and person.merged_ids),
            blocks=not both.isdisjoint(met.with_blocks),
            pauses=place.owner_id in met.with_pauses,
            corrections=place.owner_id in corrected,
        )
        # A global memory's rows are in another tenant, which this statement cannot see.
        leads.append(Leads() if place.scope == Scope.GLOBAL else found)
        seen.update(filter(None, (digest, key)))
        if found.key:
            corrected.add(place.owner_id)
    return context, leads


def _digests(case: Case) -> tuple[bytes, bytes, bytes | None]:
    owner_id, purpose, content = case.place.owner_id, case.place.purpose.slug, case.inspection.content
    return (
        candidates.digest_of(owner_id, purpose, content),
        candidates.text_digest_of(owner_id, content),
        transitions.key_digest(owner_id, purpose, content.key),
    )
