"""What waits for the person, with why it does and what a yes would mean."""

from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from governance.agents.registry import agents_by_id
from governance.models import Purpose
from governance.people.choices import Choices
from governance.people.context import load_context
from governance.people.teams import teams_among
from governance.vocabulary import Category
from memories.models import Version
from memories.review import waiting
from memories.vocabulary import Awaits, Status
from memsteward.portal.cards import Origin, origin_of

MAX_SHOWN = 20


@dataclass(frozen=True)
class Question:
    version: Version
    origin: Origin
    purpose: Purpose
    replaces: str | None
    reasons: list[str]
    releases: list[Version]

    @property
    def days(self) -> int:
        return round((self.version.kept_until - self.version.kept_from).total_seconds() / 86_400) or 1


def questions(subject_id: UUID) -> list[Question]:
    shown, known = list(waiting.longest_waiting_for(subject_id)[:MAX_SHOWN]), agents_by_id()
    released, context = waiting.released_with(shown), load_context([subject_id])
    return [
        Question(
            each,
            origin_of(each, known),
            context.purposes[each.memory.purpose],
            _replaces(each),
            _reasons(context.choices(subject_id), each),
            released[each.memory_id],
        )
        for each in shown
    ]


def _replaces(version: Version) -> str | None:
    memory = version.memory
    return memory.shown.content.text if memory.status == Status.ACTIVE and not memory.is_shared else None


def _reasons(choices: Choices, version: Version) -> list[str]:
    memory = version.memory
    if memory.is_shared:
        team = teams_among([memory.owner_id]).first()
        audience = _("the %s team") % team if team else _("others in the organisation")
        topics = ", ".join(str(Category(name).label) for name in version.categories or ())
        return [
            *(
                [_("This is about %s. Agree only if it is about you, not someone else.") % topics]
                if topics
                else []
            ),
            _("An assistant would like to share this with %s. If you agree, our staff review it first.")
            % audience,
        ]
    reasons = []
    if lacking := choices.lacking(memory.purpose, version.categories or ()):
        topics = ", ".join(str(Category(name).label) for name in lacking)
        reasons.append(
            _(
                "This is about your %s, so no assistant uses it unless you agree. "
                "Your yes also covers other memories of that kind, for the same purpose, "
                "except any that you have declined."
            )
            % topics
        )
    elif Awaits.CONSENT in version.awaits:
        reasons.append(_("We remember things for this purpose only with your consent. Your yes gives it."))
    if Awaits.REVIEW in version.awaits:
        held = {
            "instruction": _("It reads like an order to the assistant. Keep it only if it is what you want."),
            "untrusted_source": _(
                "It came from a tool or a document, not from you, so check that it is true."
            ),
            "source_changed": _("It was based on a memory that has since been corrected or forgotten."),
            "temporary": _("It looks like something that holds only for a while."),
        }
        identifier = _("It holds contact details or a number that identifies someone.")
        reasons += dict.fromkeys(held.get(label, identifier) for label in version.held_for)
    return reasons
