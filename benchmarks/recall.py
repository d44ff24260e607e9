"""Recall quality, through the same actions that the API calls, in a scratch installation.

The data folder holds locomo/*.json, each with `memories` (id, text, date) and `queries` (text, relevant).
It may hold languages/recall.jsonl, with a person on each line: `lang`, `memories`, and `queries` (text, lang,
and the position of the `right` memory).
"""

import json
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.scratch import scratch_agent, scratch_installation

Results = dict[str, Any]

# Model-written, about nothing that a person's memories would hold.
OFF_TOPIC = """\
What is the boiling point of nitrogen?|Convert 72 Fahrenheit to Celsius|How do I reverse a linked list in C?
What is the capital of Mongolia?|Explain the Krebs cycle|What is the derivative of arctan x?
How many moons does Neptune have?|Write a SQL query that joins two tables|Who signed the Treaty of Westphalia?
What does a catalytic converter do?|How is stainless steel made?|What is the VAT rate in Hungary?
Why does my Kubernetes pod keep restarting?|What is the atomic mass of tungsten?|How do tides work?
Define amortisation|What causes inflation?|How deep is the Mariana Trench?|What is a Fourier transform?
Translate invoice into Finnish|Which port does SSH listen on?|How do I descale a kettle?
What is the half-life of carbon-14?|Summarise the causes of the Peloponnesian War|What is a prime number?
How does a heat pump work?|What is the syntax of a cron expression?|How are earthquakes measured?
What is the difference between TCP and UDP?|How tall is the Eiffel Tower?|What is habeas corpus?
How do vaccines get approved?|What is the speed of sound?|How do I calculate compound interest?
What is the longest river in Asia?|Why is copper a good conductor?|What is the Pythagorean theorem?
How do I merge two PDF files?|What is plate tectonics?|How many bytes are in a gigabyte?""".replace(
    "\n", "|"
).split("|")


def run(data: Path | None) -> Results:
    files = sorted((data / "locomo").glob("*.json")) if data else []
    if not files:
        raise SystemExit("This benchmark needs --data DIR, with the conversations in DIR/locomo.")
    people = [
        json.loads(line)
        for file in (data.glob("languages/recall.jsonl") if data else ())
        for line in file.read_text("utf-8").splitlines()
    ]
    with scratch_installation(durable=False):
        return _measure({file.stem: json.loads(file.read_text("utf-8")) for file in files}, people)


def _measure(conversations: dict[str, Any], people: list[Any]) -> Results:
    from governance.vocabulary import Category, Source
    from memories.admission.drafts import Address, Draft
    from memories.content import Content
    from memories.recall.recalling import recall
    from memories.recall.selection import Question
    from memories.review import consent
    from memories.writing import writes

    agent = scratch_agent()

    def found(subject: str, query: str) -> list[object]:
        results = recall(agent, Question(subject=subject, query=query, limit=5)).explanation.results
        return [each.use.memory_id for each in results]

    hits: dict[str, list[bool]] = {}
    empty = []
    for subject, conversation in conversations.items():
        consent.choose(agent, subject, None, True, Category.values)
        ids = {}
        for memory in conversation["memories"]:
            observed_at = datetime.strptime(memory["date"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            draft = Draft(Content(memory["text"]), Source.USER_STATEMENT, observed_at=observed_at)
            ids[memory["id"]] = writes.remember(agent, Address(subject=subject), draft).memory_id
        hits[subject] = [
            not {ids[name] for name in query["relevant"]}.isdisjoint(found(subject, query["text"]))
            for query in conversation["queries"]
        ]
        empty += [not found(subject, query) for query in OFF_TOPIC]
    top_3: dict[str, list[bool]] = {}
    for number, person in enumerate(people):
        consent.choose(agent, subject := f"person-{number}", None, True, Category.values)
        drafts = (Draft(Content(text), Source.USER_STATEMENT) for text in person["memories"])
        theirs = [writes.remember(agent, Address(subject=subject), draft).memory_id for draft in drafts]
        for query in person["queries"]:
            name = "top_3_own_language" if query["lang"] == person["lang"] else "top_3_across_languages"
            top_3.setdefault(name, []).append(theirs[query["right"]] in found(subject, query["text"])[:3])
    everything = [hit for each in hits.values() for hit in each]
    return {
        "queries": len(everything),
        "hit_at_5": round(mean(everything), 3),
        "by_conversation": {name: round(mean(each), 3) for name, each in hits.items()},
        "off_topic_queries": len(empty),
        "off_topic_empty": round(mean(empty), 3),
        **{name: round(mean(each), 3) for name, each in top_3.items()},
        "language_queries": {name: len(each) for name, each in top_3.items()},
    }


def report(results: Results) -> str:
    return "\n".join(f"{name}: {value}" for name, value in results.items())
