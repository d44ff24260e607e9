"""Screens a draft, and gathers all that admission needs to judge it."""

from collections.abc import Collection, Iterable
from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _

from governance.actors import Actor, AgentActor, PersonActor, StaffActor
from governance.errors import Invalid, NotFound
from governance.people.context import Context
from governance.vocabulary import Scope, Source
from memories.access.loaders import access_memory
from memories.admission import candidates
from memories.admission.drafts import Draft
from memories.admission.inspection import inspect
from memories.admission.judging import Case
from memories.admission.placement import Place
from memories.content import Content
from memories.lifecycle import restrictions
from memories.models import Version


def examine(
    actor: Actor, context: Context, place: Place, draft: Draft, inherited: Collection[UUID] = ()
) -> Case:
    draft.check()
    inspection = inspect(draft.content, context.policy.rules)
    new_parents = [parent for parent in draft.derived_from if parent not in inherited]
    return Case(
        inspection=inspection,
        source=draft.source,
        place=place,
        rules=context.policy.rules,
        policy_version=context.policy.version,
        choices=context.choices(place.subject_id),
        claimable=actor.sources if isinstance(actor, AgentActor) else None,
        from_private=check_parents(actor, place, new_parents)
        # For staff, the answer would confirm a guess at what is private.
        or (not isinstance(actor, StaffActor) and _repeats_private(place, inspection.content)),
        learned_at=_learned_at(actor, draft),
    )


def _learned_at(actor: Actor, draft: Draft) -> datetime | None:
    if isinstance(actor, PersonActor):
        return actor.started_at  # however old the list that they paste, they are saying it now
    if draft.observed_at is None:
        return None if draft.source == Source.IMPORT else actor.started_at
    return min(actor.started_at, draft.observed_at)


def check_parents(actor: Actor, place: Place, parent_ids: Iterable[UUID]) -> bool:
    """Check that each parent is the person's own or shared, and return whether any is their own."""
    private = False
    for parent_id in parent_ids:
        try:
            with access_memory(actor, parent_id) as parent:
                someone_elses = not parent.is_shared and parent.owner_id != place.subject_id
                # Lineage is followed within one tenant, so it cannot cross to or from the installation.
                if someone_elses or (parent.scope == Scope.GLOBAL) != (place.scope == Scope.GLOBAL):
                    raise NotFound
                if parent.is_quarantined:
                    message = _("%s is quarantined, so nothing can be based on it for now.") % parent_id
                    raise Invalid("derived_from", message, code="quarantined")
                private |= not parent.is_shared
        except NotFound:
            message = _("%s is not a memory of this person, or one shared in their organisation.") % parent_id
            raise Invalid("derived_from", message, code="unknown_memory") from None
    return private


def _repeats_private(place: Place, content: Content) -> bool:
    if not place.is_shared or place.subject_id is None:
        return False
    private = Version.objects.filter(owner_id=place.subject_id, memory__head__isnull=False)
    same = private.filter(text_digest=candidates.text_digest_of(place.subject_id, content))
    return same.exists() or restrictions.repeats_paused(place.subject_id, content.text)
