"""Any order of acts on one person's memories, against a model of what may be recalled and what is kept."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memories.models import Version
from tests.world import ok, work

RETENTION_DAYS = 180
SERIAL = count(1)
any_one = st.integers(0, 5)


@dataclass
class Known:
    text: str
    days_left: int = RETENTION_DAYS
    paused: bool = False


class Lifecycle(RuleBasedStateMachine):
    def __init__(self, world, clock):
        super().__init__()
        self.world, self.clock, self.person = world, clock, f"person-{next(SERIAL)}"
        self.living, self.ended, self.kept, self.hold = {}, set(), set(), None
        self.write()

    def pick(self, number):
        return list(self.living)[number % len(self.living)]

    def end(self, memory_id):
        del self.living[memory_id]
        self.ended.add(memory_id)

    def stored(self, memory_ids):
        with self.world.entered():
            return {str(each.memory_id) for each in Version.objects.filter(memory_id__in=memory_ids)}

    @rule()
    def write(self):
        text = f"Keeps postcards in box {next(SERIAL)}"
        memory_id = self.world.agent.remember(text, self.person)
        self.living[memory_id] = Known(text)
        if self.hold:
            self.kept.add(memory_id)

    @precondition(lambda self: self.living)
    @rule(number=any_one)
    def correct(self, number):
        memory_id, text = self.pick(number), f"Keeps postcards in drawer {next(SERIAL)}"
        ok(
            self.world.agent.patch(
                f"/memories/{memory_id}", {"text": text, "source": {"type": "user_statement"}}
            )
        )
        self.living[memory_id] = Known(text, paused=self.living[memory_id].paused)

    @precondition(lambda self: self.living)
    @rule(number=any_one)
    def pause_or_resume(self, number):
        known = self.living[memory_id := self.pick(number)]
        ok(self.world.agent.post(f"/memories/{memory_id}/{'resume' if known.paused else 'pause'}"))
        known.paused = not known.paused

    @precondition(lambda self: self.living)
    @rule(number=any_one)
    def delete(self, number):
        ok(self.world.agent.delete(f"/memories/{self.pick(number)}"))
        self.end(self.pick(number))

    @rule()
    def let_time_pass(self):
        self.clock.shift(timedelta(days=100))
        for memory_id, known in list(self.living.items()):
            known.days_left -= 100
            if known.days_left < 0:
                self.end(memory_id)

    @rule()
    def hold_or_release(self):
        officer, why = self.world.compliance, {"reason": "A dispute"}
        if self.hold:
            ok(officer.post(f"/holds/{self.hold}/release", why))
            self.hold, self.kept = None, set()
        else:
            self.hold = ok(officer.post("/holds", {"subject": self.person} | why))["id"]
            self.kept = self.stored([*self.living, *self.ended])

    @rule()
    def run_the_jobs(self):
        work()
        assert self.stored([*self.living, *self.ended]) == self.living.keys() | self.kept

    @invariant()
    def recall_gives_what_is_in_use(self):
        found = self.world.agent.recalled("Keeps postcards", self.person, limit=100)
        assert sorted(found) == sorted(each.text for each in self.living.values() if not each.paused)


@pytest.mark.slow
def test_the_lifecycle(acme, clock):
    quick = settings(
        max_examples=8,
        stateful_step_count=20,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Lifecycle(acme, clock), settings=quick)
