"""Words that exclude each other when all else is the same."""

from collections import defaultdict

from memories.conflicts.detection.quantities import Values
from memories.conflicts.detection.words import listed, rows

LANGUAGES = """english french german spanish italian portuguese dutch polish czech russian ukrainian swedish
    danish norwegian finnish greek turkish arabic hebrew hindi chinese japanese korean vietnamese thai"""
_COLOURS = "red blue green yellow orange purple pink brown grey silver hazel"

# Each row is one scale. Bars part its sides, and the words of a side mean the same.
_TABLE = f"""
    short brief concise terse succinct briefly concisely | long detailed thorough lengthy verbose elaborate
    ... detail depth comprehensive tall
    formal formally | informal casual informally casually
    simple plain | technical
    dark | light
    metric | imperial
    celsius | fahrenheit
    kilometre kilometer km | mile
    tab | space
    window | aisle
    british | american
    morning | afternoon | evening night
    weekday | weekend
    early | late
    before | after
    above | below
    enabled enable | disabled disable
    required | optional
    public | private
    open | closed close
    active | inactive
    manual manually | automatic automatically automated
    accept accepted | reject rejected
    include included | exclude excluded
    available | unavailable
    safe | unsafe
    fulltime | parttime
    remote | onsite | hybrid
    lefthanded | righthanded
    earlybird | nightowl
    introvert introverted shy | extrovert extroverted extravert outgoing
    optimist optimistic | pessimist pessimistic
    tidy neat | messy untidy
    beginner novice | intermediate | expert advanced experienced
    junior | senior
    good great excellent | bad terrible poor awful
    happy satisfied | unhappy dissatisfied
    easy | difficult
    fast quick | slow
    high | low
    big large huge | small tiny
    hot | cold iced
    spicy | mild
    cheap | expensive
    rich wealthy | broke
    alive | dead
    male man | female woman
    oldest eldest | youngest
    indoor | outdoor
    upstairs | downstairs
    summer | winter | spring | autumn
    eur | usd | gbp
    pdf | csv | json | xml | excel | markdown | html
    optin | optout
    dayfirst | monthfirst | yearfirst
    democrat | republican
    liberal | conservative
    dayshift | nightshift
    {" | ".join(LANGUAGES.split())}
    {" | ".join(_COLOURS.split())} | black | white | blonde blond
"""
_SIDES = {
    word: (f"scale {scale}", str(side))
    for scale, row in enumerate(rows(_TABLE))
    for side, words in enumerate(row.split("|"))
    for word in listed(words)
}


def take_opposites(text: str) -> tuple[Values, str]:
    """Return the sides taken on each scale, and the text without those words."""
    sides: defaultdict[str, set[str]] = defaultdict(set)
    for word in text.split():
        if word in _SIDES:
            scale, side = _SIDES[word]
            sides[scale].add(side)
    rest = " ".join(word for word in text.split() if word not in _SIDES)
    return {scale: frozenset(taken) for scale, taken in sides.items()}, rest
