"""The ways of stating each personal attribute. A pattern's last group is the value."""

import re

from memories.conflicts.detection.words import listed


def _any(words: str) -> str:
    return "(" + "|".join(sorted(listed(words), reverse=True)) + r")\b"


CAR_MAKES = """toyota honda ford tesla bmw audi volvo volkswagen mercedes nissan subaru mazda kia hyundai jeep
    fiat renault peugeot skoda chevrolet porsche lexus"""

_VALUE = r"(.+?)(?= (?:,|and|as|at|because|by|for|from|in|last|of|on|since|this|to|when|where|which|with) |$)"
_NAMED = rf"(?:the )?(?!a ){_VALUE}"
# An undated move is taken to be the latest one.
_LATELY = r"(?!.* (?:in (?:19|20)\d\d|year ago|as a child|when)\b)"
_YEAR = r"((?:19|20)\d\d)"
_OWN = "(?:my|her|his|their)"
_IS_A = r"is (?:a|the) (?:\d+ year old )?"
_NOT_A_JOB = "former|retired|aspiring|amateur|volunteer|good|great|excellent|bad|terrible|keen"
_HOUSEMATES = r"partner|wife|husband|parent|mother|father|family|child|\w*friend|\w+mate"
_STATUS = _any("married single divorced widowed engaged unmarried")
_DIET = _any("vegan vegetarian pescatarian omnivore")
_FAITH = _any("christian catholic protestant muslim jewish hindu buddhist sikh atheist agnostic")
_TRANSPORT = _any("bike car train bus tram subway metro foot")
_CHANNEL = _any("email phone sms text slack whatsapp post letter")
_SUBJECT = _any(
    """biology chemistry physics math history law medicine nursing economics business psychology philosophy
    engineering computer_science architecture sociology accounting literature"""
)

_WAYS = {
    "name": [rf"(?:name is|changed (?:\w+ )?name to) (?!\w+ to ){_VALUE}"],
    "nickname": [
        rf"(?:go by|nickname is|call (?:me|her|him|them)) {_VALUE}",
        rf"(?:prefer|like|want) (?:to be|being) called {_VALUE}",
    ],
    "pronoun": [r"(?:pronoun is|use) (she|he|they) (?:her|him|them)\b"],
    "age": [
        r"(?:age is|aged|is aged|is|turned|have turned) (?:a )?(10\d|\d\d?)(?: year (?:old\b|of age)|$| ,)",
        r"(?:age is|aged|is) (10\d|\d\d?) year$",
        rf"(?:have )?celebrated {_OWN} (\d\d?)(?:st|nd|rd|th) birthday$",
    ],
    "birth year": [rf"(?:was )?born (?:.{{0,20}} )?{_YEAR}\b"],
    "birthplace": [rf"(?:was )?born (?:and raised )?in (?:the )?{_VALUE}"],
    "origin": [rf"is from (?:the )?{_VALUE}"],
    "childhood": [rf"grew up in (?:the )?{_VALUE}"],
    "home": [
        rf"live (?:(?!with|who|near|close).{{0,40}}? )??in {_NAMED}",
        rf"{_LATELY}moved (?:back |house )?(?:from .{{1,30}} )?to {_NAMED}",
        r"is a (.{1,30}) resident$",
    ],
    "address": [r"(?:live at|(?:home )?address is|moved to) (\d+ [^,]+)"],
    "delivery": [r"(?:ship|deliver|send) (?:\w+ ){0,2}to (\d+ .+)"],
    "dwelling": [rf"live in a (?:\w+ )?{_any('flat house condo dorm cabin')}"],
    "tenure": [rf"(own|rent) (?:a|{_OWN}) (?:own )?(?:flat|house|home)$"],
    "household": [rf"live (?:in \w+ )?(alone|with(?= (?:\w+ ){{0,2}}(?:{_HOUSEMATES})))"],
    "timezone": [r"is (?:in|on) (?:the )?(.{1,20}) timezone$"],
    "employer": [
        rf"work (?:\w+ )?(?:as .{{1,40}} )?(?:at|for) {_NAMED}",
        rf"is (?:a|the) .{{1,40}} (?:at|for) {_NAMED}",
        rf"{_LATELY}(?:have )?(?:started|got|took) (?:working|work|a (?:new )?job) (?:at|for|with) {_VALUE}",
        rf"{_LATELY}(?:have )?(?:left .{{1,30}} (?:for|to join)|joined) (?!a |the ){_VALUE}",
        rf"work at a .{{1,30}} called {_VALUE}",
    ],
    "workplace": [rf"work (?:at|in) a {_VALUE}"],
    "job": [
        rf"(?:work (?:(?:at|in) .{{1,40}} )?as|was promoted to|became) (?:a |the )?{_VALUE}",
        rf"{_IS_A}(?!.*\b(?:{_NOT_A_JOB})\b){_VALUE}",
    ],
    "team": [r"(?:is|work|moved|switched) (?:on|in|to) the (\w+(?: \w+)?) (?:team|department)$"],
    "employment": [
        r"(?:is |have )?(?:a )?(unemployed|retired)\b(?! from)",
        r"(work) (?:at|as|fulltime|parttime)\b",
    ],
    "subject": [rf"study {_SUBJECT}(?: at .*)?$"],
    "school": [
        r"(?:attend|go to|study at|is a student at) (?:the )?(.{0,30}(?:school|university|college).{0,20})$"
    ],
    "graduation": [rf"graduated in {_YEAR}$"],
    "marriage": [
        rf"(?:is|got|have been) {_STATUS}(?! \w+(?<!to)(?<!for)(?<!with)(?<!last)\b)",
        r"have a (wife|husband|spouse)\b|(spouse|wife|husband) is ",
        r"is (dating) |have a (?:girl|boy)(friend)\b|is in a (relationship)\b",
    ],
    "spouse": [rf"(?:spouse|wife|husband) is {_VALUE}"],
    "diet": [rf"(?:is|became|went|follow|eat) (?:a )?{_DIET}(?: diet)?$"],
    "faith": [rf"is (?:a )?(?:devout |practising |practicing )?{_FAITH}$"],
    "car": [rf"(?:drive|car is) (?:a )?(?:\w+ ){{0,2}}{_any(CAR_MAKES)}"],
    "commute": [
        rf"(?:commute(?: to work)?|(?:go|get|travel) to work) (?:by|on) {_TRANSPORT}$",
        rf"(?:take|ride) (?:the|a|{_OWN}) {_TRANSPORT} to work$",
        r"(drive|cycle|walk|bike) to work(?: daily)?$",
    ],
    "channel": [
        rf"(?:prefer |want )?(?:to be |being )?(?:contact|reach)\w* (?:\w+ )?(?:by|via|over) {_CHANNEL}$"
    ],
    "plan": [
        r"(?:is on|have|(?:\w+graded|switched|subscribe) to) (?:the|a) (\w+) (?:plan|tier|subscription)$"
    ],
    "bank": [rf"bank (?:with|at) {_VALUE}"],
    "size shoe": [r"wear (?:a )?size (\S+) shoe$"],
}
PATTERNS = [(key, re.compile(way)) for key, ways in _WAYS.items() for way in ways]
ROLE = re.compile(_IS_A + _VALUE)
