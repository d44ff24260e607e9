"""How many decisions a busy week of proposals takes, one by one and in groups.

Each line of data/week.txt is one matter: its team, and then wordings that repeat or contradict each other.
The reviewer keeps one wording of each matter in a group. One by one, they approve every wording.
"""

import random
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.scratch import run_jobs, scratch_installation

Results = dict[str, Any]

_PROPOSALS, _PEOPLE = 300, 40


def run(data: Path | None) -> Results:
    lines = [
        line.split(" | ")
        for line in (Path(__file__).with_name("data") / "week.txt").read_text("utf-8").splitlines()
    ]
    matters = {text: (team, number) for number, (team, *texts) in enumerate(lines) for text in texts}
    with scratch_installation(durable=False):
        return {"proposals": _PROPOSALS, "matters": len(lines)} | {
            way: _week(way, matters) for way in ("singly", "grouped")
        }


def _week(way: str, matters: dict[str, tuple[str, int]]) -> dict[str, int]:
    from governance import reviews
    from governance.actors import StaffActor
    from governance.agents.registry import AgentSpec
    from governance.auth.authentication import actor_for_key
    from governance.models.base import found
    from governance.staff.members import Duties
    from governance.tenancy import in_tenant
    from governance.vocabulary import Scope, Source
    from memories.access.conflicts import to_decide
    from memories.access.loaders import live
    from memories.admission.drafts import Address, Draft
    from memories.conflicts.groups import of_proposals
    from memories.content import Content
    from memories.writing import writes
    from workflows.provisioning import AgentPlan, Plan, StaffPlan, TeamPlan, provision

    email, chance = f"{way}@benchmark.example", random.Random(0)
    plan = Plan(
        slug=way,
        teams=[TeamPlan(slug=each) for each in sorted({team for team, _matter in matters.values()})],
        staff=[StaffPlan(email=email, duties=Duties(roles=["admin"]), key=True)],
        agents=[AgentPlan(spec=AgentSpec(slug="agent"))],
    )
    keys = provision(plan)
    agent, admin = found(actor_for_key(keys["agent"])), actor_for_key(keys[email])
    assert isinstance(admin, StaffActor)
    texts = [*matters, *chance.choices(list(matters), k=_PROPOSALS - len(matters))]
    for text in chance.sample(texts, len(texts)):
        address = Address(
            subject=f"person-{chance.randrange(_PEOPLE)}", scope=Scope.TEAM, team=matters[text][0]
        )
        writes.remember(agent, address, Draft(Content(text), Source.USER_STATEMENT))
    counts = Counter[str](mixed_groups=0)
    with in_tenant(admin.tenant_id):
        counts["reviews"] = reviews.open_reviews(admin).count()
        while review := reviews.open_reviews(admin).first():
            counts["decisions"] += 1
            if way == "grouped" and (
                group := of_proposals.groups_of(admin, [review]).get(review.group_id or review.id)
            ):
                keep = {matters[each.version.content.text]: each.id for each in reversed(group.members)}
                of_proposals.decide(
                    admin, group.id, {each.id: each.digest for each in group.members}, keep.values()
                )
                counts["mixed_groups"] += len(keep) > 1
            else:
                reviews.approve_review(admin, review.id, review.digest)
    run_jobs()
    with in_tenant(admin.tenant_id):
        kept = Counter(matters[each.shown.content.text] for each in live() if each.is_serving)
        return {
            **counts,
            "conflicts": to_decide(admin).count(),
            "matters_kept_twice": sum(n > 1 for n in kept.values()),
        }


def report(results: Results) -> str:
    lines = [f"{results['proposals']} proposals on {results['matters']} matters"]
    for way in ("singly", "grouped"):
        lines.append(
            f"{way}: "
            + ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in results[way].items())
        )
    return "\n".join(lines)
