"""Made-up memories and questions, the same in every run."""

from itertools import product
from random import Random


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",")]


_HABITS = _listed("""
Likes, Avoids, Often talks about, Is learning about, Has a notebook on, Asks colleagues about,
Collects articles on, Wants a course on, Writes a newsletter on, Gave a talk on, Keeps photos of,
Reads about
""")
_TOPICS = _listed("""
green tea, espresso, jazz piano, hiking trails, chess openings, sailing, roses, sourdough bread, road bikes,
crime novels, old maps, night trains, cats, pottery, bird watching, film cameras, rock climbing,
board games, opera, knitting, woodwork, astronomy, street food, tennis, origami, beekeeping, calligraphy,
kayaks, vinyl records, spreadsheets, bonsai trees, mountain huts, fountain pens, crosswords, table tennis,
salsa dancing, model railways, cheese, poetry, kites
""")
_SETTINGS = _listed("""
at weekends, with the neighbours, on the commute, during the winter, after work, in the garden shed,
on holiday, with old classmates, before breakfast, at the library, over lunch, in the evenings,
with the design team, on long flights, at the market, by the river, in the spring, with a cousin,
at the club, on rainy days, between meetings, in the attic, at the coast, with the twins, on Sunday mornings
""")
_QUESTIONS = [
    "What do they think of {}?",
    "Any plans about {}?",
    "Suggest a gift around {}",
    "When do they enjoy {}?",
]


def memories(count: int, seed: int = 0) -> list[str]:
    """Return up to 12,000 different sentences."""
    return [
        " ".join(parts) for parts in Random(seed).sample(list(product(_HABITS, _TOPICS, _SETTINGS)), count)
    ]


def question(chance: Random) -> str:
    return chance.choice(_QUESTIONS).format(chance.choice(_TOPICS))
