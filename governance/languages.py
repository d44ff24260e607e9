"""The languages in which people read the portal, their letters and their data. The console is in English."""

from contextlib import AbstractContextManager

from django.conf import settings
from django.db import models
from django.utils import translation
from django_stubs_ext import StrOrPromise


class Language(models.TextChoices):
    ENGLISH = "en", "English"
    GERMAN = "de", "Deutsch"
    FRENCH = "fr", "Français"
    SPANISH = "es", "Español"
    ITALIAN = "it", "Italiano"
    DUTCH = "nl", "Nederlands"
    PORTUGUESE = "pt", "Português"
    POLISH = "pl", "Polski"


def spoken(locale: str | None) -> str:
    """Return our language for a tag such as `de-AT` or `pt_BR`, or nothing if we do not have it."""
    code = (locale or "").strip().lower().replace("_", "-").partition("-")[0]
    return code if code in Language.values else ""


def current() -> str:
    return spoken(translation.get_language()) or Language.ENGLISH.value


def speaking(language: str) -> AbstractContextManager[None]:
    return translation.override(settings.LANGUAGE_CODE if language in {"", Language.ENGLISH} else language)


def mid_sentence(label: StrOrPromise) -> str:
    """Return a label as it is written inside a sentence. German nouns keep their capital."""
    return str(label) if current() == Language.GERMAN else str(label).lower()
