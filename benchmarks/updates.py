"""Whether the newer fact wins, through the same actions and jobs as the API, in a scratch installation.

Each line of data/updates.jsonl has an older note `a`, a newer `b`, a `label` (update or compatible), a
`query`, a `topic` and a `lang`.
With --data, DIR/languages/updates.jsonl is read in its place, and needs no topics.
"""

import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.scratch import run_jobs, scratch_agent, scratch_installation

Results = dict[str, Any]

_OTHERS = 10


def run(data: Path | None) -> Results:
    own = Path(__file__).with_name("data") / "updates.jsonl"
    file = data / "languages" / own.name if data else own
    pairs = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    pairs = [{"topic": pair["query"]} | pair for pair in pairs]
    with scratch_installation(durable=False):
        return _measure(pairs)


def _others(pair: dict[str, str], pairs: list[dict[str, str]], chance: random.Random) -> list[str]:
    """Return older notes on other topics, one of each, in the pair's language as far as there are any."""
    candidates = chance.sample(pairs, len(pairs))
    candidates.sort(key=lambda each: (each["lang"] != pair["lang"], each["lang"] != "en"))
    by_topic: dict[str, str] = {}
    for each in (each for each in candidates if each["topic"] != pair["topic"]):
        by_topic.setdefault(each["topic"], each["a"])
    return list(by_topic.values())[:_OTHERS]


def _measure(pairs: list[dict[str, str]]) -> Results:
    from governance.tenancy import in_tenant
    from governance.vocabulary import Category, Source
    from memories.admission.drafts import Address, Draft
    from memories.content import Content
    from memories.models import Conflict
    from memories.recall.recalling import recall
    from memories.recall.selection import Question
    from memories.review import consent
    from memories.writing import writes

    agent, chance, counts = scratch_agent(), random.Random(0), Counter[tuple[str, str]]()
    for number, pair in enumerate(pairs):
        consent.choose(agent, subject := f"person-{number}", None, True, Category.values)
        texts = _others(pair, pairs, chance)
        texts.insert(chance.randrange(len(texts)), pair["a"])
        ids = {
            text: writes.remember(
                agent, Address(subject=subject), Draft(Content(text), Source.USER_STATEMENT)
            ).memory_id
            for text in [*texts, pair["b"]]
        }
        run_jobs()
        older, newer = ids[pair["a"]], ids[pair["b"]]
        with in_tenant(agent.tenant_id):
            marked = list(Conflict.objects.filter(older_id__in=filter(None, ids.values()), outdates=True))
        results = recall(agent, Question(subject=subject, query=pair["query"])).explanation.results
        theirs = [each.use.memory_id for each in results if each.use.memory_id in {older, newer}]
        for group in (
            pair["label"],
            f"{pair['label']}, {'English' if pair['lang'] == 'en' else 'other languages'}",
        ):
            counts[group, "pairs"] += 1
            counts[group, "newer_first"] += theirs[:1] == [newer]
            counts[group, "marked_or_set_aside"] += any(each.older_id == older for each in marked)
            counts[group, "set_aside"] += any(each.older_id == older and each.automatic for each in marked)
        bystanders = [each for each in marked if each.older_id != older]
        counts["bystanders", "memories"] += len(texts) - 1
        counts["bystanders", "marked_or_set_aside"] += len({each.older_id for each in bystanders})
        counts["bystanders", "set_aside"] += sum(each.automatic for each in bystanders)
    found: Results = {}
    for (group, name), count in counts.items():
        found.setdefault(group, {})[name] = count
    return dict(sorted(found.items()))


def report(results: Results) -> str:
    lines = []
    for group, counts in results.items():
        (unit, total), *rest = counts.items()
        shares = ", ".join(f"{name.replace('_', ' ')} {count} ({count / total:.1%})" for name, count in rest)
        lines.append(f"{group}: {total} {unit}, {shares}")
    return "\n".join(lines)
