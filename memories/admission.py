"""Decides whether a draft may be remembered. It reads and writes nothing, so any door can ask."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from django.utils.translation import gettext as _

from governance.actors import Actor, AgentActor
from memories import screening
from memories.content import Content
from memories.drafts import Draft
from memories.placement import Place


class Effect(Enum):
    NOTE = auto()
    HOLD = auto()
    REFUSE = auto()


@dataclass(frozen=True)
class Reason:
    code: str
    message: str
    effect: Effect = Effect.NOTE
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    reasons: tuple[Reason, ...]

    def has(self, effect: Effect) -> bool:
        return any(reason.effect is effect for reason in self.reasons)


def judge(actor: Actor, place: Place, draft: Draft) -> Verdict:
    draft.check()
    reasons = (*_secrets(draft.content), *_source(actor, draft), *_scope(place))
    refusals = tuple(reason for reason in reasons if reason.effect is Effect.REFUSE)
    return Verdict(refusals or reasons)


def _secrets(content: Content) -> Iterator[Reason]:
    findings = {
        "text": screening.find_secrets(content.text),
        "key": screening.find_secrets(content.key or ""),
        "source": screening.find_secrets(content.source_ref or ""),
        "value": screening.screen_data(content.value),
        "tags": screening.screen_data(list(content.tags)),
        "metadata": screening.screen_data(content.metadata),
    }
    for field, found in findings.items():
        if rules := tuple({finding.rule for finding in found if finding.family is screening.Family.SECRET}):
            message = _("The %s holds a secret. Keep it in a secrets manager; nothing was stored.") % field
            yield Reason("secret", message, Effect.REFUSE, rules)


def _source(actor: Actor, draft: Draft) -> Iterator[Reason]:
    if isinstance(actor, AgentActor) and draft.source not in actor.sources:
        message = _("This agent is not registered for the source type %(claimed)s. It has: %(allowed)s.")
        names = {"claimed": draft.source, "allowed": ", ".join(sorted(actor.sources))}
        yield Reason("untrusted_source", message % names, Effect.REFUSE)


def _scope(place: Place) -> Iterator[Reason]:
    if place.is_shared:
        yield Reason("shared_scope", _("A shared memory is used only once someone approves it."), Effect.HOLD)
