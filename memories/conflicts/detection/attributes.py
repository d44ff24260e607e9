"""What has one value at a time: a name, an age, a home, an employer, a favourite of each kind."""

import re
from collections.abc import Iterator

from memories.conflicts.detection import occupations, places
from memories.conflicts.detection.quantities import Values
from memories.conflicts.detection.words import FUNCTION_WORDS, listed

_VALUE = r"(.+?)(?= (?:,|and|as|at|because|by|for|from|in|last|on|since|this|to|when|where|which|with) |$)"
_LATELY = r"(?!.* (?:in (?:19|20)\d\d|year ago|as a child|when)\b)"
_MAKES = """toyota honda ford tesla bmw audi volvo volkswagen mercedes nissan subaru mazda kia hyundai jeep
    fiat renault peugeot skoda chevrolet porsche lexus"""
CAR_MAKES = listed(_MAKES)


def _any(words: str) -> str:
    return "(" + "|".join(sorted(listed(words), reverse=True)) + r")\b"


_FAITHS = "christian catholic protestant muslim jewish hindu buddhist sikh atheist agnostic"
_TRANSPORT = "bike car train bus tram subway metro foot"
_CHANNELS = "email phone sms text slack whatsapp post letter"
_PERSONAL = (
    ("name", rf"(?:name is|changed (?:\w+ )?name to) {_VALUE}"),
    (
        "nickname",
        rf"(?:go by|(?:(?:prefer|like|want) (?:to be|being) called)|call (?:me|her|him|them)) {_VALUE}",
    ),
    (
        "age",
        r"(?:age is|aged|is aged|is|turned|have turned) (?:a )?(\d{1,3})(?: year old\b| year of age| year$|$| ,)",
    ),
    ("home", rf"live (?:.{{0,40}} )??in (?:the )?(?!a ){_VALUE}"),
    ("home", rf"{_LATELY}moved (?:back |house )?(?:from .{{1,30}} )?to (?:the )?(?!a ){_VALUE}"),
    ("dwelling", rf"live in a (?:\w+ )?{_any('flat house condo dorm cabin')}"),
    (
        "household",
        r"live (?:\w+ \w+ )?(alone|with(?= (?:\w+ ){0,2}(?:partner|wife|husband|parent|\w+friend|\w+mate|family)))",
    ),
    ("birthplace", rf"(?:was )?born (?:and raised )?in (?:the )?{_VALUE}"),
    ("birth year", r"(?:was )?born (?:.{0,20} )?((?:19|20)\d\d)\b"),
    ("origin", rf"is from (?:the )?{_VALUE}"),
    ("childhood", rf"grew up in (?:the )?{_VALUE}"),
    (
        "employer",
        rf"(?:work (?:\w+ )?(?:as .{{1,40}} )?(?:at|for)|is a .{{1,40}} at) (?:the )?(?!a ){_VALUE}",
    ),
    (
        "employer",
        rf"{_LATELY}(?:have )?(?:(?:started|got|took) (?:working|work|a (?:new )?job) (?:at|for|with)) {_VALUE}",
    ),
    ("employer", rf"{_LATELY}(?:have )?(?:left .{{1,30}} (?:for|to join)|joined) (?!a |the ){_VALUE}"),
    ("workplace", rf"work (?:at|in) a {_VALUE}"),
    ("job", rf"(?:work (?:(?:at|in) .{{1,40}} )?as|was promoted to|became) (?:a |the )?{_VALUE}"),
    (
        "job",
        rf"is a (?:\d+ year old )?(?!.*\b(?:former|retired|aspiring|amateur|good|great|bad|terrible|keen)\b){_VALUE}",
    ),
    ("team", r"(?:is|work|moved|switched) (?:on|in|to) the (\w+(?: \w+)?) (?:team|department)$"),
    ("employment", r"(?:is |have )?(?:a )?(unemployed|retired)\b(?! from)|not have a (job)$"),
    ("employment", r"(work) (?:at|as|fulltime|parttime)\b"),
    (
        "marriage",
        rf"(?:is|got|have been) {_any('married single divorced widowed engaged unmarried')}(?! \w+(?<!to)(?<!for)(?<!with)(?<!last)\b)",
    ),
    ("marriage", r"have a (wife|husband|spouse)\b"),
    (
        "diet",
        rf"(?:is|became|went|follow|eat) (?:a )?{_any('vegan vegetarian pescatarian omnivore')}(?: diet)?$",
    ),
    ("faith", rf"is (?:a )?(?:devout |practising |practicing )?{_any(_FAITHS)}$"),
    ("car", rf"(?:drive|car is) (?:a )?(?:\w+ ){{0,2}}{_any(_MAKES)}"),
    ("tenure", r"(own|rent) (?:a|my|her|his|their) (?:own )?(?:flat|house|home)$"),
    (
        "commute",
        rf"(?:commute(?: to work)? (?:by|on)|(?:go|get|travel) to work (?:by|on)) {_any(_TRANSPORT)}$",
    ),
    ("commute", rf"(?:take|ride) (?:the|a|my|her|his) {_any(_TRANSPORT)} to work$"),
    ("commute", r"(drive|cycle|walk|bike) to work(?: daily)?$"),
    (
        "channel",
        rf"(?:(?:prefer|want) )?(?:to be |being )?(?:contact|reach)\w* (?:me |her |him )?(?:by|via|over) {_any(_CHANNELS)}$",
    ),
    (
        "plan",
        r"(?:is on|upgraded to|downgraded to|switched to|subscribe to|have) (?:the|a) (\w+) (?:plan|tier|subscription)$",
    ),
    ("club", r"support (\w+(?: \w+)?)$"),
    ("subject", r"study (\w+(?: science| engineering)?)(?: at .*)?$"),
    ("pronoun", r"(?:pronoun is|use) (she|he|they) (?:her|him|them)\b"),
    ("timezone", r"is (?:in|on) (?:the )?(.{1,20}) timezone$"),
    ("size shoe", r"wear (?:a )?size (\S+) shoe$"),
)
_COMPILED = [(key, re.compile(pattern)) for key, pattern in _PERSONAL]
_PLACES = ("home", "birthplace", "origin", "childhood")
_NEED_A_NAME = ("nickname", "employer", "club")
_SAME = {"drive": "car", "cycle": "bike", "walk": "foot", "job": "unemployed", "unmarried": "single"}
_SAME |= dict.fromkeys(("wife", "husband", "spouse"), "married")
_AGREEING = [
    listed(values)
    for values in (
        "single divorced widowed",
        "engaged divorced",
        "unemployed retired",
        "christian catholic",
        "christian protestant",
        "atheist agnostic jewish",
        "flat condo",
    )
]
_NOT_VALUES = FUNCTION_WORDS | listed("time standard inc ltd gmbh corp company")
_NOT_NAMES = listed("night home weekend morning evening day hour myself herself himself after before")


def personal_attributes(text: str, capitalised: frozenset[str]) -> Values:
    return dict(reversed(list(_found(text, capitalised))))


def _found(text: str, capitalised: frozenset[str]) -> Iterator[tuple[str, frozenset[str]]]:
    for key, pattern in _COMPILED:
        if found := pattern.match(text):
            value = found[found.lastindex or 0]
            words = frozenset(_SAME.get(word, word) for word in value.split()) - _NOT_VALUES
            # Someone who writes no capitals at all gives us no way to tell names from other words.
            named = bool(words & capitalised or (not capitalised and len(words) == 1 and words - _NOT_NAMES))
            if key in _PLACES:
                if place := places.known_place(value) or (named and not value[0].isdigit() and value):
                    yield key, frozenset([place])
            elif key == "job" and text.startswith("is"):
                if value.split()[-1] in occupations.TITLES:
                    yield key, words
            elif words and (named or key not in _NEED_A_NAME):
                yield key, words


def exclude_each_other(key: str, one: frozenset[str], other: frozenset[str]) -> bool:
    if key in _PLACES:
        return places.are_apart(min(one), min(other))
    if key == "job":
        return not occupations.can_be_one_job(one, other)
    if any(one | other <= values for values in _AGREEING):
        return False
    return not (one <= other or other <= one)
