"""What follows from a clause by the meaning of its words: a vegetarian eats no meat, and steak is meat."""

import re

from memories.conflicts.detection.attributes import CAR_MAKES
from memories.conflicts.detection.words import rows, stem, stems

_KINDS = f"""
    meat: steak beef pork bacon ham chicken lamb veal sausage burger hamburger cheeseburger ribs brisket
    ... salami pepperoni meatball
    seafood: fish salmon tuna cod shrimp prawn lobster crab oyster mussel shellfish
    fish: salmon tuna cod
    shellfish: shrimp prawn lobster crab oyster mussel
    dairy: cheese milk butter yogurt yoghurt
    nut: peanut almond walnut cashew hazelnut
    alcohol: wine beer whisky whiskey vodka gin rum cocktail
    coffee: espresso latte cappuccino
    pet: dog cat puppy kitten rabbit hamster parrot
    dog: puppy labrador poodle beagle retriever terrier
    cat: kitten
    child: son daughter twins
    sibling: brother sister
    car: {" ".join(sorted(CAR_MAKES))}
"""
_MEMBERS = {stem(kind): stems(members) for kind, _, members in (row.partition(":") for row in rows(_KINDS))}
_IMITATIONS = stems(
    "vegan vegetarian veggie tofu plant soy oat almond coconut bean mushroom cauliflower free"
)
_FOODS = stems("egg gluten strawberry sesame").union(
    *({kind, *_MEMBERS[kind]} for kind in map(stem, ("meat", "seafood", "dairy", "nut")))
)
_IS = r"(?:is|became|went|follow|have been) (?:a )?"
_IMPLIED = [
    (re.compile(pattern), consequences)
    for pattern, consequences in (
        (rf"{_IS}vegan\b", ("not eat meat", "not eat seafood", "not eat dairy", "not eat egg")),
        (rf"{_IS}vegetarian\b", ("not eat meat", "not eat seafood")),
        (rf"{_IS}pescatarian\b", ("not eat meat",)),
        (r"is a only child", ("not have sibling",)),
        (r"is child(?:less| free)", ("not have child",)),
        (r"not drink$", ("not drink alcohol",)),
        (r"is afraid of (\w+)$", (r"not like \1",)),
        (r"(?:drive|own) (a .+)", (r"have \1",)),
        (r"not own (.+)", (r"not have \1",)),
        (r"is (?:a|the) (?:mother|father|parent) (?:of|to)\b", ("have child",)),
        (r"(?:left|quit|resigned from) (?:\w+ job at )?(\w+)(?: last \w+)?$", (r"not work at \1",)),
        (r"(?:left|moved (?:away from|out of)) (\w+)(?: last \w+)?$", (r"not live in \1",)),
        (r"sold (?:my|her|his|their|the) (\w+)(?: last \w+)?$", (r"not have \1",)),
        (r"(?:have )?(?:visited|went to|travell?ed to) (\w+)", (r"have been to \1",)),
        (r"favourite (\w+) is (.+)", (r"like \2",)),
        (r"(?:like|want) (?:to )?(eat|drink|play|smoke)(?:ing)? (.+)", (r"\1 \2", r"like \2")),
    )
]
_ALLERGY = re.compile(r"is allergic to (\w+)$")


def implied_by(text: str) -> list[str]:
    implied = [
        found.expand(consequence)
        for pattern, consequences in _IMPLIED
        if (found := pattern.match(text))
        for consequence in consequences
    ]
    if (found := _ALLERGY.match(text)) and stem(found[1]) in _FOODS:
        implied.append(f"not eat {found[1]}")
    return implied


def kinds_of(term: str, beside: frozenset[str]) -> set[str]:
    """The term, and the kinds that it belongs to. Oat milk is not dairy."""
    if (beside - {term}) & _IMITATIONS:
        return {term}
    return {term, *(kind for kind, members in _MEMBERS.items() if term in members)}
