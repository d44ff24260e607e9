"""From a draft to an unsaved version, and back again for a correction."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance.actors import Actor, AgentActor, PersonActor, StaffActor
from governance.vault import keys
from governance.vocabulary import Source
from memories import authority
from memories.drafts import Draft
from memories.models import Version
from memories.placement import Place
from memories.recall.embedding import Embedded
from memories.vocabulary import Kind


def build(actor: Actor, place: Place, draft: Draft, embedded: Embedded | None) -> Version:
    now = timezone.now()
    latest = now + timedelta(days=place.purpose.retention_days)
    return Version(
        owner_id=place.owner_id,
        content=draft.content,
        digest=keys.cipher(place.owner_id).digest("content", place.purpose.slug, *draft.content.gist()),
        embedding=embedded.vector if embedded else None,
        embedding_model=embedded.model if embedded else "",
        kind=draft.kind or Kind.FACT,
        standing=bool(draft.standing),
        source=draft.source,
        confidence=authority.usual_confidence(draft.source) if draft.confidence is None else draft.confidence,
        derived_from=list(dict.fromkeys(draft.derived_from)),
        observed_at=min(draft.observed_at or now, now),
        expires_at=min(draft.expires_at or latest, latest),
        expiry_requested=draft.expires_at is not None,
        author_type=actor.type,
        author_id=actor.id,
        author_key_id=actor.key_id,
        worked_for_id=place.subject_id,
    )


def redraft(actor: Actor, base: Version, changes: Mapping[str, Any]) -> Draft:
    """Apply the changes to a version. What they leave out carries over, where it still holds."""
    may_repeat = not isinstance(actor, AgentActor) or base.source in actor.sources
    source = source_for(
        actor, changes.get("source", Source(base.source) if may_repeat else Source.MODEL_INFERENCE)
    )
    same_source = source == base.source
    draft = Draft(
        base.content,
        kind=Kind(base.kind),
        standing=base.standing,
        confidence=base.confidence if same_source else None,
        expires_at=base.expires_at if base.expiry_requested else None,
        derived_from=tuple(base.derived_from),
    )
    if not same_source:
        draft = draft.changed(source_ref=None)
    if not isinstance(actor, AgentActor) and changes.get("text", base.content.text) != base.content.text:
        # Someone who retypes the words does not see the value, which would go on saying the old thing.
        draft = draft.changed(value=None, derived_from=())
    return draft.changed(**{**changes, "source": source})


def source_for(actor: Actor, claimed: Source) -> Source:
    """An agent claims a source. For a person or staff, we know it."""
    match actor:
        case PersonActor():
            return Source.PORTAL
        case StaffActor():
            return Source.STAFF
    return claimed


def says_the_same(candidate: Version, base: Version) -> bool:
    compared = "kind", "standing", "derived_from", "expiry_requested"
    return (
        candidate.content.as_json() == base.content.as_json()
        and all(getattr(candidate, name) == getattr(base, name) for name in compared)
        and (candidate.source != base.source or candidate.confidence == base.confidence)
        and (not candidate.expiry_requested or candidate.expires_at == base.expires_at)
    )
