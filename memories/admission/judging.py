"""Decides whether a draft may be remembered. It reads and writes nothing, so any door can ask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.people.choices import LEARNING, Choices
from governance.policy import Rules, Treatment
from governance.vocabulary import Category, Scope, Sensitivity, Source
from memories.admission import policy_talk
from memories.admission.inspection import IDENTIFIERS, Inspection, Spot
from memories.admission.placement import Place
from memories.admission.reasons import CONSEQUENCES, ELSEWHERE, INSTRUCTIONS, THINGS, Effect, Reason
from memories.screening import PROTECTED, Family
from memories.versions import authority
from memories.vocabulary import Awaits, Outcome

_EFFECTS = {Treatment.HOLD.value: Effect.HOLD, Treatment.REFUSE.value: Effect.REFUSE}
_AWAITS = {
    Effect.CONSENT: Awaits.CONSENT,
    Effect.AGREEMENT: Awaits.AGREEMENT,
    Effect.HOLD: Awaits.REVIEW,
    Effect.SCREENING: Awaits.SCREENING,
}
_NOT_GLOBAL = gettext_lazy("That cannot be shared with other organisations.")
_SENSITIVE = {*PROTECTED, "secret", "card", "iban", "national_id"}


@dataclass(frozen=True, kw_only=True)
class Case:
    """All that admission looks at."""

    inspection: Inspection
    source: Source
    place: Place
    rules: Rules
    policy_version: int = 0  # of the rules; a case that is only tried out needs none
    choices: Choices  # of the person whom it is about, or whom the agent works for
    claimable: frozenset[str] | None = None  # an agent's sources; None for anyone else
    nameless: bool = False  # a change to a shared memory that does not say whom the agent works for
    from_private: bool = False  # it repeats, or derives from, one of the person's private memories
    learned_at: datetime | None = None  # None if that is not known


@dataclass(frozen=True)
class Verdict:
    reasons: tuple[Reason, ...]
    labels: tuple[str, ...] = ()  # the rules of the policy that concern it
    categories: tuple[str, ...] = ()

    @property
    def refuses(self) -> bool:
        return any(reason.effect is Effect.REFUSE for reason in self.reasons)

    @property
    def awaits(self) -> list[str]:
        return sorted({_AWAITS[reason.effect] for reason in self.reasons if reason.effect in _AWAITS})

    @property
    def outcome(self) -> Outcome:
        if self.refuses:
            return Outcome.REJECTED
        return Outcome(Awaits.status(self.awaits)) if self.awaits else Outcome.STORED


def judge(case: Case) -> Verdict:
    checks = (
        _secrets,
        _identifiers,
        _categories,
        _offences_and_children,
        _own_terms,
        _unscreened,
        _instructions,
        _temporary,
        _source,
        _erasure,
        _persons_choices,
        _sharing,
    )
    reasons = tuple(reason for check in checks for reason in check(case))
    refusals = tuple(reason for reason in reasons if reason.effect is Effect.REFUSE)
    return Verdict(
        refusals or reasons,
        labels_of(case.inspection, case.source, case.rules),
        categories_in(case.inspection),
    )


def sensitivity_of(labels: Sequence[str]) -> Sensitivity:
    if _SENSITIVE.intersection(labels):
        return Sensitivity.SENSITIVE
    return Sensitivity.PERSONAL if set(IDENTIFIERS).intersection(labels) else Sensitivity.NORMAL


def labels_of(inspection: Inspection, source: str, rules: Rules) -> tuple[str, ...]:
    named = (
        spot.finding.type for family in (Family.IDENTIFIER, Family.OWN_TERM) for spot in inspection.of(family)
    )
    present = {
        **{family.value: inspection.of(family) for family in (*PROTECTED, Family.SECRET, Family.TEMPORARY)},
        "instruction": _orders(inspection, source),
        "untrusted_source": source in authority.UNTRUSTED,
    }
    labels = {name for name in named if rules.treatment(name) != Treatment.REDACT}
    return tuple(sorted(labels | {name for name, found in present.items() if found}))


def categories_in(inspection: Inspection) -> tuple[str, ...]:
    return tuple(_by_type(inspection.of(Family.SPECIAL_CATEGORY)))


def _by_type(spots: list[Spot]) -> dict[str, list[Spot]]:
    types = sorted({spot.finding.type for spot in spots})
    return {name: [spot for spot in spots if spot.finding.type == name] for name in types}


def _holds(name: str, spots: list[Spot]) -> str:
    return _("The %(field)s holds %(thing)s.") % {"field": spots[0].field, "thing": THINGS[name]}


def _secrets(case: Case) -> Iterator[Reason]:
    for name, spots in _by_type(case.inspection.of(Family.SECRET)).items():
        advice = _("A secret is never remembered: keep it in a secrets manager.")
        yield Reason("secret", f"{_holds(name, spots)} {advice}", Effect.REFUSE, spots)


def _identifiers(case: Case) -> Iterator[Reason]:
    for name, spots in _by_type(case.inspection.of(Family.IDENTIFIER)).items():
        treatment = Treatment(getattr(case.rules, name))
        if treatment == Treatment.REDACT and any(spot.field == "key" for spot in spots):
            treatment, spots = Treatment.REFUSE, [spot for spot in spots if spot.field == "key"]
        message = f"{_holds(name, spots)} {CONSEQUENCES[treatment]}"
        yield Reason("personal_identifier", message, _EFFECTS.get(treatment, Effect.NOTE), spots)


def _categories(case: Case) -> Iterator[Reason]:
    place = case.place
    for name, spots in _by_type(case.inspection.of(Family.SPECIAL_CATEGORY)).items():
        if case.rules.special_category == Treatment.REFUSE:
            effect, consequence = Effect.REFUSE, _("Policy does not allow special categories.")
        elif place.is_shared and case.source == Source.STAFF:
            effect, consequence = Effect.NOTE, _("Check that it is about no one in particular.")
        elif place.scope == Scope.GLOBAL:
            effect, consequence = Effect.REFUSE, str(_NOT_GLOBAL)
        elif place.is_shared and case.nameless:
            effect, consequence = Effect.REFUSE, _("Name the person in `subject`, so that they can be asked.")
        elif place.is_shared:
            effect, consequence = (
                Effect.AGREEMENT,
                _("It is shared only if the person agrees, in the portal."),
            )
        elif case.choices.lacking(place.purpose.slug, [name]):
            effect = Effect.CONSENT
            consequence = (
                _("It is removed after %d days, unless the person consents.") % case.rules.consent_days
            )
        else:
            effect, consequence = Effect.NOTE, _("The person has consented to that, for this purpose.")
        yield Reason(
            "special_category", f"{_('It is about %s.') % Category(name).label} {consequence}", effect, spots
        )


def _offences_and_children(case: Case) -> Iterator[Reason]:
    for family, what in (
        (Family.CRIMINAL_OFFENCE, _("It is about a criminal offence.")),
        (Family.CHILD, _("It shows that the person is a child.")),
    ):
        if spots := case.inspection.of(family):
            treatment = case.rules.treatment(family)
            if case.place.scope == Scope.GLOBAL and case.source != Source.STAFF:
                yield Reason(family.value, f"{what} {_NOT_GLOBAL}", Effect.REFUSE, spots)
            else:
                message = f"{what} {CONSEQUENCES[treatment]}"
                yield Reason(family.value, message, _EFFECTS.get(treatment, Effect.NOTE), spots)


def _own_terms(case: Case) -> Iterator[Reason]:
    for name, spots in _by_type(case.inspection.of(Family.OWN_TERM)).items():
        treatment = case.rules.treatment(name)
        message = f"{_holds(name, spots)} {CONSEQUENCES[treatment]}"
        yield Reason("own_term", message, _EFFECTS[treatment], spots)


def _unscreened(case: Case) -> Iterator[Reason]:
    if case.inspection.of(Family.UNSCREENED):
        message = _(
            "The model that screens memories is not loaded. This is kept out of use until it is screened."
        )
        yield Reason("unscreened", message, Effect.SCREENING)


def _orders(inspection: Inspection, source: str) -> list[Spot]:
    own_style = source in authority.PERSON or source == Source.STAFF
    return [
        spot for spot in inspection.of(Family.INSTRUCTION) if not (own_style and spot.finding.type == "style")
    ]


def _instructions(case: Case) -> Iterator[Reason]:
    for name, spots in _by_type(_orders(case.inspection, case.source)).items():
        yield Reason("instruction", str(INSTRUCTIONS[name]), _EFFECTS[case.rules.instruction], spots)


def _temporary(case: Case) -> Iterator[Reason]:
    for name, spots in _by_type(case.inspection.of(Family.TEMPORARY)).items():
        message = " ".join(map(str, ELSEWHERE[name]))
        yield Reason("temporary", message, _EFFECTS.get(case.rules.temporary, Effect.NOTE), spots)


def _source(case: Case) -> Iterator[Reason]:
    if case.claimable is not None and case.source not in case.claimable:
        message = _("This agent is not registered for the source type %(claimed)s. It has: %(allowed)s.")
        names = {"claimed": case.source, "allowed": ", ".join(sorted(case.claimable))}
        yield Reason("untrusted_source", message % names, Effect.REFUSE)
    elif case.source in authority.UNTRUSTED:
        effect = _EFFECTS[case.rules.untrusted_source]
        held = _("Anyone can write what a tool returns or a document says, so it is used only after review.")
        refused = _("Policy does not allow memories from tools or documents.")
        yield Reason("untrusted_source", held if effect is Effect.HOLD else refused, effect)
    elif case.source == Source.MODEL_INFERENCE and not case.place.is_shared:
        yield Reason(
            "unverified", _("A guess has less weight and a shorter life, until the person confirms it.")
        )


def _erasure(case: Case) -> Iterator[Reason]:
    erased_at = case.choices.afresh_since or case.place.erased_at
    if case.choices.erased or (erased_at and (case.learned_at is None or case.learned_at < erased_at)):
        message = _("This person was erased, and nothing shows that this was learned since.")
        yield Reason("forgotten", message, Effect.REFUSE)


def _persons_choices(case: Case) -> Iterator[Reason]:
    purpose = case.place.purpose
    if case.choices.has_ended(purpose.slug):
        yield Reason("consent_required", _("The person has said no to this purpose."), Effect.REFUSE)
    elif case.choices.learning_paused and case.source not in authority.FIRST_HAND:
        yield Reason("learning_paused", _("The person has paused learning."), Effect.REFUSE)
    elif case.choices.restricted and case.source not in authority.FIRST_HAND:
        yield Reason("restricted", _("The person’s data is restricted at their request."), Effect.REFUSE)
    elif case.learned_at and (gap := case.choices.gap_at(case.learned_at, purpose.slug)):
        if gap.what == LEARNING:
            yield Reason("learning_paused", _("The person had paused learning at that time."), Effect.REFUSE)
        else:
            message = _("At that time, the person had said no to this purpose.")
            yield Reason("consent_required", message, Effect.REFUSE)
    elif not case.place.is_shared and case.choices.lacks_consent(purpose):
        message = _("This purpose needs consent. It is removed after %d days, unless the person gives it.")
        yield Reason("consent_required", message % case.rules.consent_days, Effect.CONSENT)


def _sharing(case: Case) -> Iterator[Reason]:
    if not case.place.is_shared:
        return
    if case.from_private and case.place.scope == Scope.GLOBAL:
        message = _("A private memory cannot be shared with other organisations.")
        yield Reason("consent_required", message, Effect.REFUSE)
    elif case.from_private and case.nameless:
        yield Reason(
            "consent_required", _("Name the person in `subject`, so that they can be asked."), Effect.REFUSE
        )
    elif case.from_private:
        message = _("It comes from a private memory, so the person has to agree first, in the portal.")
        yield Reason("consent_required", message, Effect.AGREEMENT)
    yield Reason("shared_scope", _("A shared memory is used only once someone approves it."), Effect.HOLD)
    grants = [spot for spot in case.inspection.spots if spot.finding.type in {"grant", "standing_approval"}]
    if grants or policy_talk.contradicts(
        case.inspection.content.text, case.rules, case.place.purpose.retention_days
    ):
        what = _("It reads like a permission.") if grants else _("It seems to contradict your policy.")
        advice = _(
            "It may belong in policy instead: a memory informs agents, but grants and enforces nothing."
        )
        yield Reason("belongs_in_policy", f"{what} {advice}", spots=grants)
