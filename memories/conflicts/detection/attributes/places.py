"""Enough geography to know that living in Munich is living in Germany."""

from memories.conflicts.detection.words import listed, phrase, rows

# Each row is a place, a colon, and places in it. Names joined by "=" mean the same.
_TABLE = """
    europe: uk=united_kingdom=britain ireland france germany spain portugal italy netherlands=holland belgium
    ... switzerland austria poland czechia=czech_republic hungary romania greece sweden norway denmark finland
    ... iceland ukraine croatia serbia bulgaria estonia latvia lithuania slovakia slovenia
    asia: china japan korea india pakistan bangladesh indonesia vietnam thailand malaysia singapore taiwan
    ... philippines israel iran turkey uae saudi_arabia nepal
    africa: egypt morocco nigeria kenya ghana ethiopia south_africa tanzania uganda
    earth: europe asia africa usa=us=united_states=america=states canada mexico brazil argentina chile peru
    ... colombia cuba australia new_zealand russia
    usa: alabama alaska arizona arkansas california colorado connecticut delaware florida georgia hawaii idaho
    ... illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota
    ... mississippi missouri montana nebraska nevada new_hampshire new_jersey new_mexico north_carolina ohio
    ... new_york=nyc=new_york_city north_dakota oklahoma oregon pennsylvania rhode_island south_carolina utah
    ... south_dakota tennessee texas vermont virginia washington west_virginia wisconsin wyoming
    california: los_angeles=la bay_area san_diego
    bay_area: san_francisco=sf oakland san_jose berkeley
    new_york: brooklyn manhattan queens bronx
    texas: austin dallas houston
    illinois: chicago
    washington: seattle
    massachusetts: boston
    colorado: denver
    florida: miami orlando
    canada: ontario quebec british_columbia alberta
    ontario: toronto ottawa
    quebec: montreal
    british_columbia: vancouver
    uk: england scotland wales
    england: london manchester leeds bristol liverpool yorkshire
    london: camden hackney islington brixton
    scotland: edinburgh glasgow
    ireland: dublin cork
    france: paris lyon marseille
    germany: berlin hamburg cologne=koln frankfurt bavaria
    bavaria: munich=munchen
    berlin: kreuzberg neukolln mitte
    spain: madrid catalonia valencia seville
    catalonia: barcelona
    portugal: lisbon=lisboa porto
    italy: rome=roma milan naples turin
    netherlands: amsterdam rotterdam
    switzerland: zurich geneva
    austria: vienna=wien
    poland: warsaw krakow
    sweden: stockholm
    norway: oslo
    denmark: copenhagen
    uae: dubai abu_dhabi
    japan: tokyo osaka kyoto
    china: beijing shanghai
    india: mumbai=bombay delhi bangalore=bengaluru
    australia: sydney melbourne
    brazil: sao_paulo rio
"""
_ALIASES: dict[str, str] = {}
_PARENTS: dict[str, str] = {}
for _row in rows(_TABLE):
    _parent, _, _children = _row.partition(":")
    for _child in _children.split():
        _names = [phrase(name.replace("_", " ")) for name in _child.split("=")]
        _ALIASES |= dict.fromkeys(_names, _names[0])
        _PARENTS[_names[0]] = phrase(_parent.replace("_", " "))

# An unknown place is taken for a town, which may lie in any of these.
_WIDE = frozenset(
    place
    for place, parent in _PARENTS.items()
    if parent in listed("earth europe asia africa usa canada uk") or place in listed("bavaria catalonia")
) | listed("bay_area yorkshire")


def known_place(name: str) -> str:
    """The standard name of the longest known place that `name` starts with, or nothing."""
    words = name.split()
    starts = (" ".join(words[:length]) for length in (3, 2, 1))
    return next((_ALIASES[start] for start in starts if start in _ALIASES), "")


def are_apart(one: str, other: str) -> bool:
    if one in _PARENTS and other in _PARENTS:
        return one not in _enclosing(other) and other not in _enclosing(one)
    return not (one in _WIDE or other in _WIDE or one in other or other in one)


def _enclosing(place: str) -> list[str]:
    return [place, *_enclosing(_PARENTS[place])] if place in _PARENTS else []
