"""From a draft to an unsaved version, and back again for a correction."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance.actors import Actor, AgentActor, PersonActor, StaffActor
from governance.errors import Invalid
from governance.policy import Treatment
from governance.tenancy import INSTALLATION_ID
from governance.vault import keys
from governance.vocabulary import Scope, Source
from memories import screening
from memories.admission.drafts import Draft
from memories.admission.inspection import edition
from memories.admission.judging import Case, Verdict, sensitivity_of
from memories.admission.placement import Place
from memories.content import Content
from memories.language import keywords
from memories.language.embedding import Embedded
from memories.models import Version
from memories.versions import authority, lifetimes
from memories.vocabulary import Awaits, Kind


def build(actor: Actor, case: Case, draft: Draft, verdict: Verdict, embedded: Embedded | None) -> Version:
    draft = replace(draft, content=case.inspection.content)  # as the policy has redacted it
    now, place, rules, kind = timezone.now(), case.place, case.rules, kind_of(draft)
    latest = now + lifetimes.life(rules, place.purpose, kind, unverified=is_guess(place, draft))
    kept_until = min(draft.expires_at or latest, latest)
    wait = lifetimes.longest_wait(rules, verdict.awaits, shared=place.is_shared)
    confidence = authority.usual_confidence(draft.source) if draft.confidence is None else draft.confidence
    if draft.source == Source.MODEL_INFERENCE:
        confidence = min(confidence, rules.inference_confidence / 100)
    return Version(
        tenant_id=INSTALLATION_ID if place.scope == Scope.GLOBAL else actor.tenant_id,
        owner_id=place.owner_id,
        content=draft.content,
        digest=digest_of(place.owner_id, place.purpose.slug, draft.content),
        text_digest=text_digest_of(place.owner_id, draft.content),
        embedding=embedded.vector if embedded else None,
        windows=embedded.windows if embedded else None,
        embedding_model=embedded.model if embedded else "",
        kind=kind,
        standing=is_standing(place, draft),
        source=draft.source,
        confidence=confidence,
        derived_from=list(dict.fromkeys(draft.derived_from)),
        observed_at=min(draft.observed_at or now, now),
        kept_from=now,
        kept_until=kept_until,
        expires_at=min(kept_until, now + wait) if wait else kept_until,
        expiry_requested=draft.expires_at is not None,
        awaits=verdict.awaits,
        needed_agreement=Awaits.AGREEMENT in verdict.awaits,
        labels=list(verdict.labels),
        held_for=[label for label in verdict.labels if rules.treatment(label) == Treatment.HOLD],
        categories=list(verdict.categories) or None,
        sensitivity=sensitivity_of(verdict.labels),
        screened_with="" if Awaits.SCREENING in verdict.awaits else edition(rules),
        is_new=True,
        indexed=not draft.content.match_keys(),
        policy_version=case.policy_version,
        # The installation numbers its policies itself, and each that its operators activate is to apply.
        checked_under=1 if place.scope == Scope.GLOBAL else case.policy_version,
        author_type=actor.type,
        author_id=actor.id,
        author_key_id=actor.key_id,
        worked_for_id=place.subject_id,
    )


def digest_of(owner_id: UUID, purpose: str, content: Content) -> bytes:
    return keys.cipher(owner_id).digest("content", purpose, *content.gist())


def text_digest_of(owner_id: UUID, content: Content) -> bytes:
    return keys.cipher(owner_id).digest("text", content.plain_text())


def kind_of(draft: Draft) -> str:
    return draft.kind or screening.infer_kind(draft.content.text)


def is_guess(place: Place, draft: Draft) -> bool:
    """A shared one is not, by the time that it serves: a reviewer has vouched for it."""
    return draft.source == Source.MODEL_INFERENCE and not place.is_shared


def is_standing(place: Place, draft: Draft) -> bool:
    if draft.standing is not None:
        return draft.standing
    return not place.is_shared and screening.is_standing(draft.content.text)


def repeatable_source(actor: Actor, base: Version) -> Source:
    """Return the source that a write which names none carries over from the version before."""
    claimable = not isinstance(actor, AgentActor) or base.source in actor.sources
    return source_for(actor, Source(base.source) if claimable else Source.MODEL_INFERENCE)


def redraft(actor: Actor, base: Version, changes: Mapping[str, Any]) -> Draft:
    """Apply the changes to a version. What they leave out carries over, where it still holds."""
    source = source_for(actor, changes["source"]) if "source" in changes else repeatable_source(actor, base)
    reworded = changes.get("text", base.content.text) != base.content.text
    same_source = source == base.source
    draft = Draft(
        base.content,
        kind=Kind(base.kind),
        standing=(base.standing or None) if reworded else base.standing,
        confidence=base.confidence if same_source else None,
        expires_at=base.kept_until if base.expiry_requested else None,
        derived_from=tuple(base.derived_from),
    )
    if not same_source:
        draft = draft.changed(source_ref=None)
    if not isinstance(actor, AgentActor) and reworded:
        draft = _without_echoes(draft, changes["text"])
    return draft.changed(**{**changes, "source": source})


def start_over(base: Version, changes: Mapping[str, Any]) -> Draft:
    """Carry over only the key. Otherwise a change of source or tags would free words that are held back."""
    if "text" not in changes:
        raise Invalid(
            "text", _("You cannot read this memory as it stands, so a correction has to give its text.")
        )
    return Draft(Content("", key=base.content.key)).changed(**changes)


def _without_echoes(draft: Draft, text: str) -> Draft:
    """Someone who retypes the words cannot edit the other fields, which would go on saying the old thing."""
    removed = set(keywords.terms(draft.content.text)) - set(keywords.terms(text))

    def is_stale(*parts: Any) -> bool:
        return not removed.isdisjoint(keywords.terms(json.dumps(parts, ensure_ascii=False)))

    return draft.changed(
        value=None,
        derived_from=(),
        tags=tuple(tag for tag in draft.content.tags if not is_stale(tag)),
        metadata={name: value for name, value in draft.content.metadata.items() if not is_stale(name, value)},
    )


def source_for(actor: Actor, claimed: Source) -> Source:
    """An agent claims a source. For a person or staff, we know it."""
    match actor:
        case PersonActor():
            return Source.PORTAL
        case StaffActor():
            return Source.STAFF
    return claimed


def keep_dates(candidate: Version, base: Version, changes: Mapping[str, Any]) -> None:
    """A change that leaves the statement as it was makes it neither newer nor longer lived."""
    vouches = authority.rank(candidate.source) > authority.rank(base.source)
    if vouches or candidate.content.gist()[1:] != base.content.gist()[1:]:
        return
    candidate.confirmed_at = base.confirmed_at
    if "observed_at" not in changes:
        candidate.observed_at, candidate.reaffirmed_at = base.observed_at, base.reaffirmed_at
    if "expires_at" not in changes and candidate.kind == base.kind:
        candidate.kept_from, candidate.kept_until = base.kept_from, base.kept_until
        candidate.expires_at = min(candidate.expires_at, base.kept_until)
        candidate.checked_under = min(candidate.checked_under, base.checked_under)


def says_the_same(candidate: Version, base: Version) -> bool:
    compared = "kind", "standing", "derived_from", "expiry_requested"
    return (
        candidate.content.as_json() == base.content.as_json()
        and all(getattr(candidate, name) == getattr(base, name) for name in compared)
        and (candidate.source != base.source or candidate.confidence == base.confidence)
        and (not candidate.expiry_requested or candidate.kept_until == base.kept_until)
    )
