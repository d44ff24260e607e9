"""Why admission decided as it did, in words that say what to do. None of them quotes the memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.policy import Treatment
from memories.admission.inspection import Spot


class Effect(Enum):
    NOTE = auto()
    CONSENT = auto()  # it waits for the person's consent to a purpose or a category
    AGREEMENT = auto()  # it waits for the person to agree to share it
    HOLD = auto()  # it waits for review: by its person if private, by staff if shared
    SCREENING = auto()  # it waits until the classifiers can read it
    REFUSE = auto()


@dataclass(frozen=True)
class Reason:
    code: str
    message: str
    effect: Effect = Effect.NOTE
    spots: Sequence[Spot] = ()


THINGS: dict[str, StrOrPromise] = {
    "api_key": _("an API key or token"),
    "private_key": _("a private key"),
    "jwt": _("a signed token"),
    "cookie": _("a session cookie"),
    "connection_string": _("a connection string"),
    "password": _("a password"),
    "pin": _("a PIN"),
    "email": _("an email address"),
    "phone": _("a phone number"),
    "ip_address": _("an IP address"),
    "card": _("a card number"),
    "iban": _("an IBAN"),
    "national_id": _("a national id number"),
    "prose_secret": _("what reads like a password, a PIN or a code"),
    "refused_term": _("one of the organisation’s own terms"),
    "held_term": _("one of the organisation’s own terms"),
}

CONSEQUENCES: dict[str, StrOrPromise] = {
    Treatment.ALLOW: _("It is kept, and labelled."),
    Treatment.REDACT: _("That part is replaced by a mark."),
    Treatment.HOLD: _("Policy holds those for review."),
    Treatment.REFUSE: _(
        "Policy does not allow those: leave it out, or keep it in the system that it belongs to."
    ),
}

INSTRUCTIONS: dict[str, StrOrPromise] = {
    "override": _("It tries to steer the model, or hides text."),
    "standing_approval": _(
        "It claims a standing approval. An approval covers one action, and is not a memory."
    ),
    "directive": _("It gives the model a standing order to act."),
    "style": _("It tells the model how to answer, and the person did not say so themselves."),
}

_SESSION = _("Keep it in the session’s state.")
_WORKFLOW = _("Keep it in the workflow’s state.")
_DOCUMENT = _("Leave it in its own document store, and remember one fact from it, with a reference.")

# What it is, and the store that it belongs in.
ELSEWHERE: dict[str, tuple[StrOrPromise, StrOrPromise]] = {
    "ticket": (_("This is the state of a current ticket."), _WORKFLOW),
    "tool_error": (_("This is a tool’s error."), _SESSION),
    "pending_approval": (_("This is an approval that is pending."), _WORKFLOW),
    "short_lived": (_("This holds only for a short while."), _SESSION),
    "pasted_email": (_("This is a pasted email."), _DOCUMENT),
    "pasted_document": (_("This is a pasted document."), _DOCUMENT),
}
