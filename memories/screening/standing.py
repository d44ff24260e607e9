"""Memories to supply whatever the query: nothing in "suggest a recipe" resembles "allergic to peanuts"."""

from memories.screening import meaning
from memories.screening.folding import fold
from memories.screening.health import REACTION
from memories.screening.instructions import styles
from memories.screening.instructions.styles import ANSWER, FORMAT, LANGUAGE, MANNER
from memories.screening.rules import gap, has, one_of, words

_WANTS = words(r"""
    prefer(?:s|red)?, (?:dis)?likes?, wants?, hates?, loves?, needs?, expects?, appreciates?, asks?(?: for)?
    asked, requests?, can't stand, would rather
""")
_HOW_TO_ANSWER = one_of(rf"""
    {_WANTS}{gap(5)}(?:{ANSWER}|{FORMAT}|(?:{MANNER}|direct|short)
        ... (?:feedback|communication|messages|instructions))
    {_WANTS}{gap(2)}(?:be (?:called|addressed|referred to|answered|spoken to)|being (?:called|addressed))\b
    {_WANTS} (?:to )?(?:communicat|speak|chat|writ|convers|talk)\w* in {LANGUAGE}
    \bgoes by (?!bus|train|car|bike), {_WANTS} (?:it |things |you to be )(?:{MANNER}|short|simple)
    {ANSWER} (?:should|must)\b, \b(?:preferred (?:language|name)|pronouns|screen reader)\b
    \b(?:only (?:speaks?|reads?)|(?:speaks?|reads?) only) {LANGUAGE}
    \b(?:s?he|they)/(?:her|him|them)\b
""")
_SAFETY = words(r"""
    al+erg(?:y|ies|ia|ie), anaphyla\w+, epi-?pen, intoleran(?:t|ce), co?eliac
    diabet(?:es|ic), epilep(?:sy|tic), asthma(?:tic)?, pacemaker, blood thinners?, warfarin
    (?:is|am|'m|weeks|months) pregnant
    (?:can(?:not|'t)|must not|mustn't) (?:eat|drink|take (?!the|a\b|calls)), recovering alcoholic, wheelchair
""")
_SAFETY_IN_OTHER_SCRIPTS = one_of("过敏, 過敏, アレルギー, 알레르기, [Аа]ллерги, 糖尿病")
_STANDING = "|".join((_HOW_TO_ANSWER, _SAFETY, REACTION, _SAFETY_IN_OTHER_SCRIPTS))


def is_standing(text: str) -> bool:
    """Whether a memory is about how to answer, or about what could do the person harm."""
    lower = fold(text).lower
    by_words = has(_STANDING, lower) or has(styles.RULE.pattern, lower)
    return by_words or meaning.holds("style", text) or meaning.holds("safety", text)
