"""What conversations yield without a model endpoint, through the extraction job, in a scratch installation.

Each line of data/conversations.jsonl has `turns`; `wanted`, with words of each fact that should be kept; and
`allowed`, with words of what may be. With --data, DIR/conversations.jsonl is read in its place.
"""

import json
from pathlib import Path
from typing import Any

from benchmarks.scratch import run_jobs, scratch_agent, scratch_installation

Results = dict[str, Any]


def run(data: Path | None) -> Results:
    own = Path(__file__).with_name("data") / "conversations.jsonl"
    file = next(data.glob(own.name), own) if data else own
    chats = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    with scratch_installation(durable=False):
        kept = _kept(chats)
    results = {"conversations": len(chats), "wanted": 0, "found": 0, "junk": 0}
    for chat, texts in zip(chats, kept, strict=True):
        fine = [*(key for fact in chat["wanted"] for key in fact), *chat["allowed"]]
        results["wanted"] += len(chat["wanted"])
        results["found"] += sum(any(key in text for key in fact for text in texts) for fact in chat["wanted"])
        results["junk"] += sum(not any(key in text for key in fine) for text in texts)
    return results


def _kept(chats: list[Any]) -> list[list[str]]:
    from governance.tenancy import in_tenant
    from memories.access.loaders import live
    from memories.extraction.requests import Turn, request_extraction

    agent, kept = scratch_agent(), []
    for number, chat in enumerate(chats):
        extraction = request_extraction(agent, f"person-{number}", [Turn(**turn) for turn in chat["turns"]])
        run_jobs()
        with in_tenant(agent.tenant_id):
            theirs = live().filter(owner_id=extraction.subject_id)
            kept.append([each.shown.content.text for each in theirs if not each.is_superseded])
    return kept


def report(results: Results) -> str:
    found, wanted = results["found"], results["wanted"]
    return (
        f"wanted facts: {found} of {wanted} ({found / wanted:.0%})\n"
        f"junk: {results['junk']} in {results['conversations']} conversations"
    )
