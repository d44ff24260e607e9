"""Who or what a clause is about, and where its verb starts."""

import re
from dataclasses import dataclass

from memories.conflicts.detection.words import FUNCTION_WORDS, listed

PERSONAL_VERBS = listed(
    """
    attend believe bought celebrate collect commute cook cycle drink drive earn eat follow go grew indent
    joined know learn left like listen live moved own pay play practise practice prefer quit read rent ride
    sleep smoke speak started study support switched take teach think travel turned use visited volunteer wake
    walk want watch wear weigh went work write became got swim exercise
    """
)
VERBS = PERSONAL_VERBS | listed("is was were have had do did not can must should will need run")
_PETS = listed("dog cat puppy kitten horse rabbit parrot hamster")
_RELATIVES = _PETS | listed(
    """
    wife husband partner spouse girlfriend boyfriend fiance fiancee mother father parent son daughter child
    sister brother grandmother grandfather grandma grandpa baby family roommate manager
    """
)
# People have several of these, so two mentions need not mean the same one.
_ACQUAINTANCES = listed("friend colleague coworker cousin aunt uncle neighbour neighbor niece nephew client")
_SELF = re.compile(r"(?:the user|user|the customer|i|she|he|they)(?: 's)? |(?:my|her|his|their) ")
_LEAD_IN = re.compile(r"(?:(?:, |and |but |so |remember that |note that |(?:said|say|mentioned) that ))+")


@dataclass(frozen=True, repr=False)
class Subject:
    personal: bool = False  # the person or someone of theirs, as against a thing or a procedure
    name: str = ""
    relative: str = ""
    indefinite: bool = False  # "a daughter", of whom there may be more

    def may_be(self, other: "Subject") -> bool:
        """A name may stand for the person, since memories are compared only within one person's reach."""
        if self.relative != other.relative or (self.indefinite and other.indefinite):
            return False
        if self.name and other.name:
            return self.name == other.name
        return self.relative not in _ACQUAINTANCES


def split_subject(text: str, capitalised: frozenset[str]) -> tuple[Subject, str]:
    text = _without(_LEAD_IN, text)
    rest = _without(_SELF, text)
    personal, name = rest != text, ""
    words = _without(_LEAD_IN, rest).split()
    if not personal and (length := _name_length(words, capitalised)):
        personal, name, words = True, words[0], words[length:]
    if words[:1] == ["'s"]:
        words = words[1:]
    relative = ""
    if len(words) > 2 and words[0] in _RELATIVES | _ACQUAINTANCES and not _names_a_role(words, capitalised):
        if words[1] in VERBS or words[1] in ("'s", "name"):
            relative, words = words[0], words[2 if words[1] == "'s" else 1 :]
        elif words[1] in capitalised and words[2] in VERBS:
            relative, name, words = words[0], words[1], words[2:]
    personal = personal or bool(relative) or (bool(words) and words[0] in VERBS)
    return Subject(personal, name, relative), " ".join(words)


def _without(pattern: re.Pattern[str], text: str) -> str:
    return text[found.end() :] if (found := pattern.match(text)) else text


def _name_length(words: list[str], capitalised: frozenset[str]) -> int:
    """How many words a leading name has. "Staging" passes for one too, which the comparison allows for."""
    for length, word in enumerate(words[:2], 1):
        if word not in capitalised or word in FUNCTION_WORDS or word in VERBS or word in _NEVER_NAMES:
            return 0
        if words[length:] and (words[length] in VERBS or words[length] in ("'s", "name", "manager")):
            return length
    return 0


def _names_a_role(words: list[str], capitalised: frozenset[str]) -> bool:
    """The clause "my manager is Joe" is about me, and "my manager is kind" is not."""
    return words[1] == "is" and words[2] in capitalised and words[0] not in _PETS


_NEVER_NAMES = (
    _RELATIVES
    | _ACQUAINTANCES
    | listed(
        """
        name surname nickname age birthday email phone timezone address pronoun favourite preferred main
        default native hair eye height weight diet religion answer hobby car budget timeout limit quota
        price cost fee discount threshold size count score version port capacity priority level rate total
        salary laptop employer company location status plan
        """
    )
)
