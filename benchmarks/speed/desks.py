"""Fills the review queue, the register of requests and the list of runs, through the API."""

from benchmarks.speed import filling, texts
from memsteward.operations.drill.company import Caller

CLOSED, OPEN = 200, 100  # of each


def fill(filled: filling.Filled, people: list[str]) -> None:
    agent, officer = Caller(filled.authorization.removeprefix("Bearer ")), Caller(filled.officer_key)
    for number, text in enumerate(texts.memories(CLOSED + OPEN, seed=-1)):
        person, is_closed = people[number % len(people)], number < CLOSED
        agent.post("/memories", subject=person, text=f"The office: {text}", scope="tenant")
        request = officer.post("/privacy-requests", type="objection", subject=person)
        run = agent.post("/runs", workflow="refund", subject=person)
        run = agent.post(f"/runs/{run['id']}/steps", version=run["version"], name="look_up")
        if is_closed:
            (review,) = officer.get("/reviews")["results"]
            officer.post(f"/reviews/{review['id']}/approve", digest=review["digest"])
            officer.post(f"/privacy-requests/{request['id']}/cancel", reason="Withdrawn")
            agent.call("PATCH", f"/runs/{run['id']}", version=run["version"], status="completed")
