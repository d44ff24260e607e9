"""What follows from a clause by the meaning of its words: a vegetarian eats no meat, and steak is meat."""

import re
from collections.abc import Iterator

from memories.conflicts.detection.attributes.patterns import CAR_MAKES
from memories.conflicts.detection.statements import Statement, read_statement
from memories.conflicts.detection.subjects import Subject
from memories.conflicts.detection.words import listed, rows, stem, stems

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
    car: {" ".join(CAR_MAKES.split())}
"""
_MEMBERS = {stem(kind): stems(members) for kind, _, members in (row.partition(":") for row in rows(_KINDS))}
_IMITATIONS = stems(
    "vegan vegetarian veggie tofu plant soy oat almond coconut bean mushroom cauliflower free"
)
_FOODS = stems("egg gluten strawberry sesame").union(
    *({kind, *_MEMBERS[kind]} for kind in map(stem, ("meat", "seafood", "dairy", "nut")))
)
_IS = r"(?:is|became|went|follow|have been) (?:a )?"
_IMPLIED: list[tuple[re.Pattern[str], tuple[str, ...]]] = [
    (re.compile(pattern), templates)
    for pattern, templates in (
        (rf"{_IS}vegan\b", ("not eat meat", "not eat seafood", "not eat dairy", "not eat egg")),
        (rf"{_IS}vegetarian\b", ("not eat meat", "not eat seafood")),
        (rf"{_IS}pescatarian\b", ("not eat meat",)),
        (r"is (?:lactose intolerant|dairy free)", ("not eat dairy",)),
        (r"is (?:gluten free|gluten intolerant|co?eliac)", ("not eat gluten",)),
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
        (r"quit (\w+)(?: last \w+)?$", (r"not drink \1", r"not eat \1", r"not play \1")),
        (r"(?:prefer|want|like|write|keep) (?:\w+ )?answer (?:without|with not) (.+)", (r"not want \1",)),
        (r"(?:like|want) (?:to )?(eat|drink|play|smoke)(?:ing)? (.+)", (r"\1 \2", r"like \2")),
    )
]
_ALLERGY = re.compile(r"is allergic to (\w+)$")
_INTRODUCTION = re.compile(r"(?:have|own) a (?:(\d+) year old )?(\w+)(?: called (\w+))?$")
_RELATIVES = listed("wife husband spouse son daughter child sister brother dog cat")


def consequences(statement: Statement) -> Iterator[Statement]:
    for subject, text in (*_about_the_subject(statement), *_about_others(statement)):
        yield read_statement(subject, text, frozenset())


def _about_the_subject(statement: Statement) -> Iterator[tuple[Subject, str]]:
    for pattern, templates in _IMPLIED:
        if found := pattern.match(statement.text):
            yield from ((statement.subject, found.expand(template)) for template in templates)
    if (found := _ALLERGY.match(statement.text)) and stem(found[1]) in _FOODS:
        yield statement.subject, f"not eat {found[1]}"
    for key, value in statement.attributes.items():
        if "favourite" in key.split():
            named_first = not statement.text.startswith("favourite") and statement.subject.name in value
            words = [word for word in statement.text.split() if word in value] or sorted(value)
            yield Subject(personal=True) if named_first else statement.subject, f"like {' '.join(words)}"


def _about_others(statement: Statement) -> Iterator[tuple[Subject, str]]:
    """Whoever speaks of their daughter has one, and "has a cat called Luna" names the cat."""
    name, relative = statement.subject.name, statement.subject.relative
    if relative in _RELATIVES and statement.holds_now:
        married = relative in ("wife", "husband", "spouse")
        yield Subject(personal=True, name=name), "is married" if married else f"have a {relative}"
    if not relative and (found := _INTRODUCTION.match(statement.text)) and found[2] in _RELATIVES:
        introduced = Subject(personal=True, relative=found[2], indefinite=True)
        if found[1]:
            yield introduced, f"is {found[1]}"
        if found[3]:
            yield introduced, f"name is {found[3]}"


def kinds_of(term: str, beside: frozenset[str]) -> set[str]:
    """The term, and the kinds that it belongs to. Oat milk is not dairy."""
    if (beside - {term}) & _IMITATIONS:
        return {term}
    return {term, *(kind for kind, members in _MEMBERS.items() if term in members)}
