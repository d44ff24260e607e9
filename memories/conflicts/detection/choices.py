"""Preferences between things of one kind: who prefers tea does not prefer coffee."""

import re

from memories.conflicts.detection.quantities import Values
from memories.conflicts.detection.words import content, listed, rows

_TABLE = """
    drink: tea coffee
    alcohol: wine beer
    pet: cat dog
    channel: email phone call text sms slack chat whatsapp
    transport: train plane flying car driving bus bike
    holiday: beach mountain city countryside
    payment: cash card paypal transfer
    code: python java javascript typescript rust go ruby php kotlin swift scala c++ c#
    editor: vim neovim emacs vscode vs pycharm intellij sublime
    browser: firefox chrome safari edge
    database: postgres postgresql mysql sqlite mongodb
    cloud: aws azure gcp
    computer: mac macos macbook windows linux ubuntu
    phone: iphone android pixel samsung
"""
_KINDS = {
    word: kind for kind, _, words in (row.partition(":") for row in rows(_TABLE)) for word in listed(words)
}
_SAME = {"call": "phone", "sms": "text", "postgresql": "postgres", "vs": "vscode", "ubuntu": "linux"}
_SAME |= {"maco": "mac", "macbook": "mac", "pixel": "android", "samsung": "android", "driving": "car"}
# People use several languages or browsers, but mostly one computer and one phone.
_ONE_IN_USE = ("computer", "phone")
_CHOICE = re.compile(
    r"(prefer|use) (?:to use |using |a |the )?(\S+)(?: (?:call|code|phone|laptop|message))?"
    r"(?: (?:over|to) (?:a |the )?\S+)?(?: (?:for|on|in|at|when) (.+))?"
)
_MEDIUM = re.compile(r"(?:prefer|want|write|show|give|like) (.{1,40}) in (\S+)")


def choices(text: str) -> Values:
    if (found := _MEDIUM.fullmatch(text)) and _KINDS.get(found[2]) == "code":
        return {" ".join(("code", *content(found[1]))): frozenset([found[2]])}
    found = _CHOICE.fullmatch(text)
    if not found or not (kind := _KINDS.get(found[2])) or (found[1] == "use" and kind not in _ONE_IN_USE):
        return {}
    key = " ".join((found[1], kind, *content(found[3] or "")))
    return {key: frozenset([_SAME.get(found[2], found[2])])}
