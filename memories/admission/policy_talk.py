"""Notices a text that tells agents to do what the tenant's policy forbids."""

import re

from governance.policy import Rules, Treatment

_KEEP = (
    r"\b(?:stor(?:e|ed|ing)|keep(?:ing)?|kept|sav(?:e|ed|ing)|remember(?:ed)?|record(?:ed)?|retain(?:ed)?)\b"
)
_NEGATED = re.compile(r"\b(?:never|not|no one|nobody|avoid)\b|n['’]t\b")
_PERSONAL = re.compile(r"\b(?:memor(?:y|ies)|data|details|preferences|conversations|information)\b")
_THINGS = {
    "secret": r"passwords?|api keys?|credentials|access tokens?|pins?",
    "email": r"e-?mail address(?:es)?",
    "phone": r"(?:tele)?phone numbers?",
    "ip_address": r"ip address(?:es)?",
    "card": r"(?:credit |debit |payment )?card (?:numbers?|details)|credit cards?",
    "iban": r"ibans?|bank (?:details|account numbers?)",
    "national_id": r"(?:passport|social security|national (?:id|insurance)) numbers?|ssns?",
}
_FOR_HOW_LONG = re.compile(
    r"\b(?:(forever|indefinitely|permanently)|for (\d{1,4}) (day|week|month|year)s?)\b"
)
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_WAIVER = re.compile(
    r"\b(?:without|skip|no need (?:for|to \w+)|(?:needs?|requires?) no|(?:not|\w+n['’]t) (?:need|require))"
    r"(?: \w+){0,2} (?:consent|opt-?in)\b|\bconsent is(?: not|n['’]t) (?:needed|required)\b"
)


def contradicts(text: str, rules: Rules, retention_days: int) -> bool:
    return any(
        _contradicts(sentence, rules, retention_days) for sentence in re.split(r"[.;\n]", text.lower())
    )


def _contradicts(sentence: str, rules: Rules, retention_days: int) -> bool:
    if waiver := _WAIVER.search(sentence):
        return not _NEGATED.search(sentence[: waiver.start()])
    if not re.search(_KEEP, sentence) or _NEGATED.search(sentence):
        return False
    forbidden = [
        name
        for name in _THINGS
        if getattr(rules, name, Treatment.REFUSE) in {Treatment.REFUSE, Treatment.REDACT}
    ]
    if any(re.search(rf"\b(?:{_THINGS[name]})\b", sentence) for name in forbidden):
        return True
    span = _FOR_HOW_LONG.search(sentence) if _PERSONAL.search(sentence) else None
    return span is not None and bool(span[1] or int(span[2]) * _DAYS[span[3]] > retention_days)
