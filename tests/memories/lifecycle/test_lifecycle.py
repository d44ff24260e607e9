"""Any order of acts on one person's memories, against a model of what may be recalled and what is kept."""

from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from governance.people import owners
from memories.models import Version
from tests.memories.writing.test_policy_races import activate, cut, once_elsewhere
from tests.workflows.state.sessions.chats import opened, say
from tests.world import ok, work

LONG_DAYS, SHORT_DAYS, DAYS_AT_A_TIME = 180, 80, 50
SOURCE = {"type": "user_statement", "ref": "web-chat"}
SERIAL = count(100)
any_one = st.integers(0, 5)
with_memories = precondition(lambda self: self.living)
while_learning = precondition(lambda self: self.learning)


def fact(sent_to=""):
    """Facts with different numbers are never taken for each other."""
    return f"I collect postcards in box {next(SERIAL)}{sent_to and f' for {sent_to}'}."


@dataclass
class Known:
    text: str
    lasts: int
    age: int = 0
    paused: bool = False
    earlier: list = field(default_factory=list)


class Lifecycle(RuleBasedStateMachine):
    def __init__(self, world, clock, monkeypatch):
        super().__init__()
        self.world, self.agent, self.clock, self.monkeypatch = world, world.agent, clock, monkeypatch
        self.person = f"person-{next(SERIAL)}"
        self.living, self.ended, self.kept, self.hold = {}, set(), set(), None
        self.learning, self.ruled_out, self.chat, self.learnable = True, {}, None, []
        self.retention, self.emails_allowed = LONG_DAYS, True
        cut(world, LONG_DAYS)
        activate(world, email="allow")
        self.write(with_email=True)
        self.write(with_email=False)

    def pick(self, number):
        return list(self.living)[number % len(self.living)]

    def begin(self, memory_id, text):
        self.living[memory_id] = Known(text, self.retention)
        if self.hold:
            self.kept.add(memory_id)

    def end(self, ends):
        for memory_id in [each for each, known in self.living.items() if ends(each, known)]:
            del self.living[memory_id]
            self.ended.add(memory_id)

    def send(self, text):
        return self.agent.write(text, self.person, SOURCE).json()

    def stored(self, memory_ids):
        with self.world.entered():
            return {str(each.memory_id) for each in Version.objects.filter(memory_id__in=memory_ids)}

    # What agents do

    @rule(with_email=st.booleans())
    def write(self, with_email):
        reply = self.send(text := fact("mara@example.com" if with_email else ""))
        allowed = self.learning and (self.emails_allowed or not with_email)
        assert reply["outcome"] == ("stored" if allowed else "rejected"), reply
        if allowed:
            self.begin(reply["memory"]["id"], text)

    @with_memories
    @while_learning
    @rule(number=any_one)
    def add_a_tag(self, number):
        if self.living[memory_id := self.pick(number)].paused:
            return  # no agent can read its tags
        path = f"/memories/{memory_id}"
        before = ok(self.agent.get(path))
        after = ok(self.agent.patch(path, {"tags": [*before["tags"], f"tag-{next(SERIAL)}"]}))["memory"]
        assert (after["observed_at"], after["expires_at"]) == (before["observed_at"], before["expires_at"])

    @precondition(lambda self: self.learning and any(each.paused for each in self.living.values()))
    @rule()
    def reword_what_is_paused(self):
        paused = next(each for each in self.living.values() if each.paused)
        reply = self.send(paused.text.replace("I collect", "I gather"))
        self.recall_gives_what_is_in_use()
        if reply["outcome"] == "stored":
            ok(self.agent.delete(f"/memories/{reply['memory']['id']}"))

    # What the person decides

    @with_memories
    @while_learning
    @rule(number=any_one)
    def correct(self, number):
        known = self.living[memory_id := self.pick(number)]
        known.earlier.append(known.text)
        known.text, known.age, known.lasts = fact(), 0, self.retention
        ok(self.agent.patch(f"/memories/{memory_id}", {"text": known.text, "source": SOURCE}))

    @with_memories
    @rule(number=any_one)
    def pause_or_resume(self, number):
        known = self.living[memory_id := self.pick(number)]
        ok(self.agent.post(f"/memories/{memory_id}/{'resume' if known.paused else 'pause'}"))
        known.paused = not known.paused

    @with_memories
    @rule(number=any_one, block=st.booleans())
    def forget(self, number, block):
        known = self.living[memory_id := self.pick(number)]
        ok(self.agent.delete(f"/memories/{memory_id}", block_relearning=str(block).lower()))
        self.end(lambda each, _: each == memory_id)
        if block:
            self.ruled_out |= dict.fromkeys([known.text, *known.earlier], "forgotten")

    @precondition(lambda self: self.learning and "Has asthma" not in self.ruled_out)
    @rule()
    def decline_one_and_accept_another(self):
        declined, accepted = (self.send(text)["memory"]["id"] for text in ("Has asthma", "Has diabetes"))
        ok(self.agent.post(f"/memories/{declined}/decline", {"version": 1}))
        ok(self.agent.post(f"/memories/{accepted}/accept", {"version": 1}))
        self.ruled_out["Has asthma"] = "declined"
        self.begin(accepted, "Has diabetes")

    @rule()
    def pause_or_resume_learning(self):
        ok(self.agent.patch("/choices", {"subject": self.person, "learning_paused": self.learning}))
        self.learning = not self.learning

    # Chats

    @rule()
    def say_something_new_and_all_that_is_known(self):
        self.chat = self.chat or opened(self.agent, subject=self.person)
        say(self.agent, self.chat, text := fact(), *(each.text for each in self.living.values()))
        if self.learning:
            self.learnable.append(text)

    @precondition(lambda self: self.chat)
    @rule()
    def end_the_chat(self):
        ok(self.agent.post(f"{self.chat}/end", {"extract": True}))
        work()
        listed = self.agent.results("/memories", subject=self.person, limit=200)
        learned = {each["id"]: each["text"] for each in listed if each["id"] not in self.living}
        assert sorted(learned.values()) == (self.learnable if self.learning else [])
        for memory_id, text in learned.items():
            self.begin(memory_id, text)
        self.chat, self.learnable = None, []

    # What staff decide

    @rule(during_a_write=st.booleans())
    def refuse_or_allow_emails(self, during_a_write):
        self.emails_allowed = not self.emails_allowed
        if self.chat:
            self.end_the_chat()

        def change():
            activate(self.world, email="allow" if self.emails_allowed else "refuse")

        if during_a_write and self.learning and not self.emails_allowed:
            once_elsewhere(self.monkeypatch, owners, "lock_all", change)
            self.write(with_email=True)
        else:
            change()
        if not self.emails_allowed:
            self.end(lambda _, known: "@" in known.text)
            self.recall_gives_what_is_in_use()
            work()

    @rule()
    def change_the_retention(self):
        if self.chat:
            self.end_the_chat()
        self.retention = SHORT_DAYS if self.retention == LONG_DAYS else LONG_DAYS
        cut(self.world, self.retention)
        work()
        for known in self.living.values():
            known.lasts = min(known.lasts, self.retention)
        self.end(lambda _, known: known.age > known.lasts)

    @rule()
    def hold_or_release(self):
        officer, why = self.world.compliance, {"reason": "A dispute"}
        if self.hold:
            ok(officer.post(f"/holds/{self.hold}/release", why))
            self.hold, self.kept = None, set()
        else:
            self.hold = ok(officer.post("/holds", {"subject": self.person} | why))["id"]
            self.kept = self.stored([*self.living, *self.ended])

    # What happens by itself

    @rule()
    def let_time_pass(self):
        if self.chat:
            self.end_the_chat()
        self.clock.shift(timedelta(days=DAYS_AT_A_TIME))
        for known in self.living.values():
            known.age += DAYS_AT_A_TIME
        self.end(lambda _, known: known.age > known.lasts)

    @rule()
    def run_the_jobs(self):
        work()
        assert self.stored([*self.living, *self.ended]) == self.living.keys() | self.kept

    @invariant()
    def recall_gives_what_is_in_use(self):
        found = self.agent.recalled("Collects postcards. Has diabetes or asthma.", self.person, limit=100)
        assert sorted(found) == sorted(each.text for each in self.living.values() if not each.paused)

    @while_learning
    @invariant()
    def what_was_ruled_out_is_refused(self):
        for text, code in self.ruled_out.items():
            reply = self.send(text)
            assert reply["outcome"] == "rejected", reply
            assert "@" in text or reply["reasons"][0]["code"] == code


@pytest.mark.slow
def test_the_lifecycle(acme, clock, monkeypatch):
    quick = settings(
        max_examples=15,
        stateful_step_count=30,
        derandomize=True,
        phases=[Phase.generate],  # shrinking would take minutes
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Lifecycle(acme, clock, monkeypatch), settings=quick)
