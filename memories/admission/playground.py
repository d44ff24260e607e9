"""Admission's decision on a text, with nothing stored and no one's memories looked at."""

from dataclasses import dataclass
from datetime import timedelta

from governance import policy
from governance.actions import action
from governance.actors import Actor, AgentActor
from governance.people.choices import Choices
from governance.permissions import Permission
from governance.policy import Policy, drafting
from governance.policy.purposes import purpose_for
from governance.vocabulary import Scope, Sensitivity
from memories.admission import candidates
from memories.admission.drafts import Draft
from memories.admission.inspection import inspect
from memories.admission.judging import Case, Verdict, judge, sensitivity_of
from memories.admission.placement import Place
from memories.content import Content
from memories.versions import lifetimes


@dataclass(frozen=True)
class Trial:
    verdict: Verdict
    content: Content  # as it would be kept
    kind: str
    standing: bool
    sensitivity: Sensitivity
    life: timedelta
    policy_version: int

    @property
    def kept_text(self) -> str | None:
        return None if self.verdict.refuses else self.content.text


@action(Permission.MEMORIES_WRITE, Permission.SHARED_READ)
def try_out(
    actor: Actor, draft: Draft, scope: Scope, purpose: str | None, version: int | None = None
) -> Trial:
    """Judge the draft as for a person who has made no choices yet. Staff can name a draft of the policy."""
    draft.check()
    chosen = Policy.of(drafting.access_version(actor, version)) if version else policy.active()
    place = Place(scope, purpose_for(actor, purpose), None)
    inspection = inspect(draft.content, chosen.rules)
    claimable = actor.sources if isinstance(actor, AgentActor) else None
    verdict = judge(
        Case(
            inspection=inspection,
            source=draft.source,
            place=place,
            rules=chosen.rules,
            choices=Choices(),
            claimable=claimable,
        )
    )
    kind = candidates.kind_of(draft)
    life = lifetimes.life(chosen.rules, place.purpose, kind, unverified=candidates.is_guess(place, draft))
    standing = candidates.is_standing(place, draft)
    return Trial(
        verdict, inspection.content, kind, standing, sensitivity_of(verdict.labels), life, chosen.version
    )
