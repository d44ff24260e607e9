"""What a person has chosen, as it stands now. It is kept, encrypted, on their own row."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any, Self
from uuid import UUID

from governance.models import Purpose, Subject
from governance.people import owners

LEARNING = "*"  # no purpose has this slug

_STORED = {"stances", "learning_paused", "recall_paused"}
_MOST_GAPS = 100


@dataclass(frozen=True)
class Stance:
    """Towards one purpose."""

    granted: bool | None = None  # None until they say
    categories: tuple[str, ...] = ()
    notice: int | None = None  # the number of the notice that they last agreed to


@dataclass(frozen=True)
class Gap:
    """A time that has ended, in which nothing was to be learned from the person."""

    what: str  # the purpose that they had said no to, or LEARNING for a pause
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Choices:
    stances: Mapping[str, Stance] = field(default_factory=dict)
    learning_paused: bool = False
    recall_paused: bool = False
    gaps: tuple[Gap, ...] = ()
    stopped_at: Mapping[str, datetime] = field(default_factory=dict)  # by purpose, or LEARNING
    # The rest follows from privacy requests, and is not stored with what they chose.
    restricted: bool = False
    erased: bool = False
    afresh_since: datetime | None = None
    merged_ids: tuple[UUID, ...] = ()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any] | None) -> Self:
        if stored is None:
            return cls()
        stances = {
            slug: Stance(**each | {"categories": tuple(each["categories"])})
            for slug, each in stored["stances"].items()
        }
        time = datetime.fromisoformat
        gaps = tuple(Gap(what, time(start), time(end)) for what, start, end in stored.get("gaps", ()))
        stopped_at = {what: time(start) for what, start in stored.get("stopped_at", {}).items()}
        return cls(**{**stored, "stances": stances, "gaps": gaps, "stopped_at": stopped_at})

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name in _STORED} | {
            "gaps": [(each.what, each.start.isoformat(), each.end.isoformat()) for each in self.gaps],
            "stopped_at": {what: start.isoformat() for what, start in self.stopped_at.items()},
        }

    @property
    def stops_recall(self) -> bool:
        return self.recall_paused or self.restricted or self.erased

    @property
    def stops_learning(self) -> bool:
        return self.learning_paused or self.restricted or self.erased

    def on(self, slug: str) -> Stance:
        return self.stances.get(slug, Stance())

    def has_ended(self, slug: str) -> bool:
        return self.on(slug).granted is False

    def lacks_consent(self, purpose: Purpose) -> bool:
        return purpose.needs_consent and not self.on(purpose.slug).granted

    def lacking(self, slug: str, categories: Collection[str]) -> list[str]:
        return [name for name in categories if name not in self.on(slug).categories]

    def cover(self, purpose: Purpose, categories: Collection[str]) -> bool:
        """Return whether a private memory of these categories may be kept for the purpose."""
        slug = purpose.slug
        return not (self.has_ended(slug) or self.lacks_consent(purpose) or self.lacking(slug, categories))

    def gap_at(self, moment: datetime, slug: str) -> Gap | None:
        """Return the pause, or the no to this purpose, that was in force at that moment and is no longer."""
        theirs = (each for each in self.gaps if each.what in {LEARNING, slug})
        return next((each for each in theirs if each.start <= moment < each.end), None)

    def may_learn_from(self, said_at: datetime, slug: str) -> bool:
        """A no to a purpose deletes its memories, so it also covers what was said before it."""
        before_a_no = any(each.what == slug and said_at < each.end for each in self.gaps)
        return not (self.stops_learning or self.has_ended(slug) or before_a_no or self.gap_at(said_at, slug))

    def stopping(self, what: str, now: datetime) -> Self:
        return replace(self, stopped_at={what: now, **self.stopped_at})

    def resuming(self, what: str, start: datetime, now: datetime) -> Self:
        gaps = [*self.gaps, Gap(what, start, now)]
        alike = [each for each in gaps if each.what == what]
        if len(alike) > _MOST_GAPS:  # the two oldest become one, which errs towards learning less
            first, second = alike[:2]
            joined = Gap(what, min(first.start, second.start), max(first.end, second.end))
            gaps = [joined, *(each for each in gaps if each not in {first, second})]
        stopped_at = {name: time for name, time in self.stopped_at.items() if name != what}
        return replace(self, gaps=tuple(gaps), stopped_at=stopped_at)

    def after(self, purpose: Purpose, granted: bool, categories: Collection[str]) -> Self:
        """Agreeing to a category is agreeing to its purpose. A no without categories ends the purpose."""
        before = self.on(purpose.slug)
        if granted:
            stance = Stance(True, tuple(sorted({*before.categories, *categories})), purpose.notice_number)
        elif categories:
            stance = replace(
                before, categories=tuple(name for name in before.categories if name not in categories)
            )
        else:
            stance = Stance(False)
        return replace(self, stances={**self.stances, purpose.slug: stance})


def choices_of(subject_id: UUID | None) -> Choices:
    if subject_id is None:
        return Choices()
    subject = Subject.objects.filter(id=subject_id).first()
    if subject is None:
        owners.refuse_if_merged(subject_id)
        return Choices(erased=True)
    return choices_on(subject)


def choices_on(subject: Subject | None) -> Choices:
    if subject is None:
        return Choices()
    return replace(
        Choices.from_json(subject.choices),
        restricted=bool(subject.restricted_by),
        erased=subject.erased_at is not None,
        afresh_since=subject.afresh_since,
        merged_ids=tuple(subject.merged_ids),
    )
