"""An ordinary day: agents learn small things, are told some twice, and look things up."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from governance.vocabulary import Source
from memsteward.demo.company import HELPDESK, INBOX, LUNCH, PEOPLE, PERSON, PLANNER
from memsteward.demo.stage import Stage

# The agent, a key, the sentence, what fills its gap, and a question that it answers.
_TOPICS = [
    (
        HELPDESK,
        "home.city",
        "Lives in {}",
        "Porto|Ghent|Leeds|Graz|Turin|Malmö|Lyon",
        "Which city do they live in?",
    ),
    (
        HELPDESK,
        "laptop",
        "Works on a {}",
        "Linux laptop|Mac laptop|Windows laptop",
        "What laptop do they work on?",
    ),
    (
        HELPDESK,
        "contact",
        "Prefers to be contacted by {}",
        "chat|email|a call",
        "How should we contact them?",
    ),
    (
        HELPDESK,
        None,
        "Speaks {} fluently",
        "Spanish|German|Polish|Dutch|Italian",
        "Which languages do they speak?",
    ),
    (HELPDESK, "desk", "Sits on the {} floor", "first|second|third", "Which floor is their desk on?"),
    (
        PLANNER,
        "meetings",
        "Prefers meetings {}",
        "before noon|after lunch|on Tuesdays",
        "When should I book a meeting?",
    ),
    (
        PLANNER,
        "remote",
        "Works from home on {}",
        "Mondays|Wednesdays|Fridays",
        "Which days are they at home?",
    ),
    (PLANNER, None, "Is learning {}", "Rust|SQL|public speaking|sketching", "What are they learning?"),
    (PLANNER, "travel", "Travels by {} when possible", "train|bike|coach", "How do they like to travel?"),
    (INBOX, "sign-off", "Signs emails with “{}”", "Best|Thanks|Cheers", "How do they sign their emails?"),
    (
        INBOX,
        None,
        "Files {} in a folder of their own",
        "invoices|newsletters|receipts",
        "Where do invoices get filed?",
    ),
    (
        LUNCH,
        None,
        "Likes {} for lunch",
        "ramen|falafel|lentil soup|tacos|risotto",
        "What do they like for lunch?",
    ),
    (LUNCH, "coffee", "Drinks {} in the morning", "espresso|green tea|filter coffee", "What do they drink?"),
]
_RATINGS = [*["helpful"] * 4, "unhelpful", None, None]
_TEAM_QUESTIONS = ["How do I hand over a ticket?", "When is staging rebuilt?", "When are expenses due?"]


def day(stage: Stage, chance: Random, *, weekend: bool) -> Iterator[Callable[[], object]]:
    # The demo's own person has only what her story gives her.
    others = [person for person in PEOPLE if person != PERSON]
    for _ in range(chance.randint(1, 4) if weekend else chance.randint(6, 11)):
        agent, key, sentence, fillers, question = chance.choice(_TOPICS)
        person, guessed = chance.choice(others), chance.random() < 0.25
        text = sentence.format(chance.choice(fillers.split("|")))
        source = Source.MODEL_INFERENCE if guessed else Source.USER_STATEMENT
        reference = f"conversation {chance.randint(8000, 8999)}"
        yield partial(stage.tell, agent, person, text, key=key, source=source, source_ref=reference)
        if chance.random() < 0.6:
            yield partial(stage.ask, agent, person, question, _RATINGS[len(person + text) % len(_RATINGS)])
    if not weekend:
        yield partial(stage.ask, HELPDESK, chance.choice(PEOPLE), chance.choice(_TEAM_QUESTIONS))
        if chance.random() < 0.4:
            pasted = f"The wifi password is Demo-{chance.randint(10_000, 99_999)}-x"
            yield partial(stage.tell, chance.choice([INBOX, HELPDESK]), chance.choice(others), pasted)
