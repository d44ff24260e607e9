from django.db import models
from django.utils.translation import gettext_lazy as _


class Skip(models.TextChoices):
    """Why something that a person said is not offered as a memory."""

    NOT_LASTING = "not_lasting", _("It is no lasting fact or wish about the person.")
    PASTED = "pasted", _("It looks pasted: code, a document or an email.")
    QUOTED = "quoted", _("It is quoted, made up or handed over as a text to work on.")
    SEVERAL_SPEAKERS = "several_speakers", _("Several people speak, so it may not be this person’s.")
    WITHHELD = "withheld", _("The person took it back, or asked that it not be kept.")
    CORRECTED = "corrected", _("The person corrected it.")
    CLAIM = "claim", _("It claims a promise or a privilege, which the person’s word does not prove.")
    PURPOSE = "purpose", _("It resembles what this purpose never remembers.")
    EARLIER = "earlier", _("It is in a turn that was handed in as context only.")
    NOT_CHOSEN = "not_chosen", _("The model drew nothing from it.")
