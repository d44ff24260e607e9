"""Screens stored memories again, after an upgrade or a change of the organisation's terms.

A new finding raises a memory's sensitivity at once. What else follows waits for an admin: see `findings`.
"""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs, policy
from governance.actors import SystemActor
from governance.events import record
from governance.models import Job, Owner
from governance.people import owners
from governance.people.choices import Choices
from governance.people.context import load_context
from governance.policy import Rules, Treatment
from governance.vocabulary import Scope, Source
from memories.admission.inspection import Inspection, edition, inspect
from memories.admission.judging import Case, Verdict, categories_in, judge, labels_of, sensitivity_of
from memories.admission.placement import Place
from memories.admission.reasons import Effect
from memories.language import encoder
from memories.lifecycle import deletion
from memories.models import Version
from memories.review import progress
from memories.screening import Family
from memories.versions import lifetimes, transitions
from memories.vocabulary import Awaits, State

BATCH = 50
WAITING_FOR_THE_MODEL = jobs.Progress("waiting for the model", remaining=1, wait=timedelta(minutes=1))
SPECIAL_CATEGORY = Family.SPECIAL_CATEGORY.value


def unscreened(rules: Rules | None = None) -> QuerySet[Version]:
    name = edition(rules or policy.active().rules)
    # Two ranges can use the index, where "not equal" cannot.
    other = Q(screened_with__lt=name) | Q(screened_with__gt=name)
    return Version.objects.filter(other, memory__head__isnull=False)


@jobs.job_kind("memories.screen", _("Screen stored memories again"))
def screen_again(actor: SystemActor, job: Job) -> jobs.Progress:
    rules = policy.active().rules
    owner_id = unscreened(rules).values_list("owner_id", flat=True).order_by("screened_with").first()
    if owner_id is None:
        return jobs.Progress("screening")
    if encoder.load(download=True) is None:
        return WAITING_FOR_THE_MODEL
    batch = unscreened(rules).filter(owner_id=owner_id)[:BATCH]
    inspections = {(each.id, bytes(each.digest)): inspect(each.content, rules) for each in batch}

    owner = owners.lock(owner_id)
    for (version_id, digest), inspection in inspections.items():
        # Loaded one by one, since what happens to one version can change its memory's others.
        version = (
            unscreened(rules).select_related("memory__head").filter(id=version_id, digest=digest).first()
        )
        if version and not inspection.of(Family.UNSCREENED):
            version.screened_with = edition(rules)
            is_new = Awaits.SCREENING in version.awaits and version.state == State.PENDING
            (_admit if is_new else _note)(actor, owner, version, inspection, rules)
    return jobs.Progress("screening", len(inspections), unscreened().count())


def _note(actor: SystemActor, owner: Owner, version: Version, inspection: Inspection, rules: Rules) -> None:
    """Label what takes nothing out of use, and keep the rest as findings."""
    found = {*labels_of(inspection, version.source, rules), *inspection.identifiers} - {"temporary"}
    found -= {*version.labels, SPECIAL_CATEGORY}
    harmless = {label for label in found if rules.treatment(label) == Treatment.ALLOW}
    if categories := set(categories_in(inspection)) - set(version.categories or ()):
        found.add(SPECIAL_CATEGORY)
        if _needs_no_one(version, inspection, rules):
            harmless.add(SPECIAL_CATEGORY)
            version.categories = sorted({*categories, *(version.categories or ())})
    if not harmless and sorted(found) == version.findings:
        version.save(update_fields=["screened_with"])
        return
    version.labels, version.findings = sorted({*version.labels, *harmless}), sorted(found - harmless)
    version.sensitivity = sensitivity_of([*version.labels, *version.findings])
    version.save()
    memory = version.memory
    if memory.head_id == version.id:
        memory.head = version
        transitions.save(owner, memory)
    record(actor, Action.MEMORY_SCREENED, memory, subject_id=memory.subject_id, version=version.number)


def _needs_no_one(version: Version, inspection: Inspection, rules: Rules) -> bool:
    """Whether its special categories would be admitted as they are, with the consent that there is."""
    reasons = _judged(version, inspection, rules).reasons
    return all(each.effect is Effect.NOTE for each in reasons if each.code == SPECIAL_CATEGORY)


def _admit(actor: SystemActor, owner: Owner, version: Version, inspection: Inspection, rules: Rules) -> None:
    """Finish the admission of what was written while the encoder was missing. No agent has had it."""
    verdict = _judged(version, inspection, rules)
    if verdict.refuses:
        deletion.remove_versions(actor, owner, [version.id])
        return
    version.labels = sorted({*version.labels, *verdict.labels})
    held_for = (label for label in verdict.labels if rules.treatment(label) == Treatment.HOLD)
    version.held_for = sorted({*version.held_for, *held_for})
    version.categories = list(verdict.categories) or None
    version.sensitivity = sensitivity_of(version.labels)
    version.awaits = sorted({*version.awaits, *verdict.awaits})
    version.needed_agreement |= Awaits.AGREEMENT in verdict.awaits
    waits = [each for each in version.awaits if each != Awaits.SCREENING]
    if longest := lifetimes.longest_wait(rules, waits, shared=version.memory.is_shared):
        version.expires_at = min(version.kept_until, timezone.now() + longest)
    progress.clear(actor, owner, version, Awaits.SCREENING)


def _judged(version: Version, inspection: Inspection, rules: Rules) -> Verdict:
    """Return the verdict on its content alone. The rest was judged when it was written."""
    memory = version.memory
    context = load_context([version.worked_for_id])
    purpose = context.purposes.get(memory.purpose) or next(iter(context.purposes.values()))
    return judge(
        Case(
            inspection=inspection,
            source=Source(version.source),
            place=Place(Scope(memory.scope), purpose, version.worked_for_id, memory.owner_id),
            rules=rules,
            choices=Choices(context.choices(version.worked_for_id).stances),
            nameless=version.worked_for_id is None,
        )
    )
