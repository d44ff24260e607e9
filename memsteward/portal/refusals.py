"""Why something was not kept, said to the person. Admission's own words are for an agent's developer."""

from collections.abc import Iterable

from django.utils.translation import gettext_lazy as _

from memories.admission.reasons import Reason

_WORDS = {
    "secret": _("It seems to hold a password, a PIN or a key. For your safety, we never remember those."),
    "personal_identifier": _(
        "It holds a number or contact details of a kind that we do not keep. Leave that out."
    ),
    "special_category": _(
        "It is about something sensitive, such as your health or beliefs, which we do not keep."
    ),
    "criminal_offence": _("It is about a criminal offence, which we do not keep."),
    "child": _("It suggests that you are under 18, which we do not keep."),
    "own_term": _("It holds a word that we have chosen not to keep."),
    "instruction": _("It reads like an order to the assistant, which we do not keep."),
    "temporary": _(
        "It seems to hold only for a short while, or to be a pasted text. Write one lasting fact."
    ),
    "consent_required": _("You have said no to this purpose. You can change that under Choices."),
    "learning_paused": _("You have paused learning. You can resume it under Choices."),
    "restricted": _("Your data is restricted at your request, so nothing is added."),
    "forgotten": _("You had this forgotten, or asked us not to learn it again."),
    "declined": _("You said no to this earlier."),
    "outdated": _("We have something newer about this."),
}
_OTHERWISE = _("We cannot keep this as it is written.")


def for_the_person(reasons: Iterable[Reason]) -> list[str]:
    return list(dict.fromkeys(str(_WORDS.get(each.code, _OTHERWISE)) for each in reasons))
