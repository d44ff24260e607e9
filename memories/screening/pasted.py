"""Emails and documents pasted whole. They are told by their layout, since length alone proves nothing."""

from collections.abc import Iterator

from memories.screening.findings import Family, Finding
from memories.screening.folding import Folded
from memories.screening.rules import Rule, apply, compiled, one_of, words

_HEADER = r"\b(?:from|to|cc|sent|date):\s"
_SIGN_OFF = one_of("""
    (?:best|kind|warm) (?:regards|wishes), regards, sincerely, yours \\w+, best, cheers, thanks
""")
_EMAIL = one_of(rf"""
    {_HEADER}(?s:.{{1,300}}?)\bsubject:\s
    (?:^|\n)subject:\s(?s:.{{1,300}}?)(?:{_HEADER}|\n(?:dear|hi|hello)\b)
    \bfrom: [^@\n]{{1,80}}@(?s:.{{1,120}}?){_HEADER}, -- ?(?:original|forwarded) message
    \bbegin forwarded message, \bon [^\n]{{0,30}}\d[^\n]{{4,120}} wrote:
    \bsent from my (?:iphone|ipad|android)
    (?:^|\n)(?:dear|hi|hello)\b[^\n]{{0,40}}\n(?s:.{{20,2000}}?)\n{_SIGN_OFF}[,!]?\n\w
    ^dear [^\n,]{{1,40}},(?s:.{{20,2000}}?)\b(?:regards|sincerely|yours \w+),
""")
_RULES = (Rule("pasted_email", "email_layout", _EMAIL),)

_HEADING = r"(?:^|\n)(?:\#{1,4}\s|\d{1,2}\.\d{1,2}\.?\s|(?:section|article|chapter|appendix)\s\w{1,4}\b)"
_BOILERPLATE = words(r"""
    page \d+ of \d+, table of contents, all rights reserved, hereinafter, hereby, this agreement, whereas(?=,)
    confidential(?:ity notice| -| and proprietary), revision history, executive summary, terms and conditions
""")
_TABLE_ROW = r"\n\|"
_SPEAKER = r"(?:^|\n)(?:\[?\d\d?:\d\d|(?:user|assistant|agent|customer|speaker\s\d):)"
# name, pattern, how many of it make a document, in a text of at least how many characters
_SIGNS = (
    ("document_boilerplate", _BOILERPLATE, 2, 0),
    ("document_layout", f"{_HEADING}|{_BOILERPLATE}", 3, 400),
    ("document_table", _TABLE_ROW, 10, 400),
    ("transcript", _SPEAKER, 6, 200),
    ("web_page", r"<!doctype\shtml|</(?:html|body|div|p|td)>", 3, 100),
)


def find(folded: Folded) -> Iterator[Finding]:
    yield from apply(Family.TEMPORARY, _RULES, folded)
    for name, pattern, count, length in _SIGNS:
        if len(folded.text) >= length and len(compiled(pattern).findall(folded.lower)) >= count:
            yield Finding(Family.TEMPORARY, "pasted_document", name, 0, len(folded.original))
