"""A busy week in the review queue, and shared memories that need looking after."""

from governance.models import Review
from governance.models.base import found
from governance.vocabulary import Scope
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.lifecycle import deletion
from memories.models import Trace
from memories.writing import writes
from memsteward.demo.company import ADMIN, FINANCE, HELPDESK, INBOX, PLANNER, PLATFORM, REVIEWER, SUPPORT
from memsteward.demo.stage import Stage, Story
from workflows.reviews import discussion


def long_ago(stage: Stage) -> None:
    for team, text in {
        "support": "Mentoring pairs are drawn at the start of each year",
        "platform": "The conference budget is 900 EUR for each engineer",
    }.items():
        address = Address(scope=Scope.TEAM, team=team, purpose="coaching")
        stage.decide(REVIEWER, writes.remember(stage.staff(ADMIN), address, Draft(Content(text))).memory_id)


def an_unhelpful_rule(stage: Stage) -> Story:
    yield 21
    stage.decide(
        REVIEWER, stage.tell(HELPDESK, SUPPORT[1], "To reset a headset, unplug it and wait", to="support")
    )
    for days_ago, person in zip((16, 12, 9, 4), SUPPORT[2:], strict=False):
        yield days_ago
        stage.ask(HELPDESK, person, "How do I reset a headset?", rating=Trace.Rating.UNHELPFUL)


def slow_decisions(stage: Stage) -> Story:
    yield 20
    texts = (
        "Load tests run before each major release",
        "Runbooks are linked from every alert",
        "Images are based on Debian",
    )
    proposed = [stage.tell(PLANNER, PLATFORM[2], text, to="platform") for text in texts]
    for days_ago, memory_id in zip((18, 17, 15), proposed, strict=True):
        yield days_ago
        stage.decide(REVIEWER, memory_id)


def a_busy_week(stage: Stage) -> Story:
    yield 12
    stage.decide(
        REVIEWER, stage.tell(PLANNER, PLATFORM[1], "On-call changes hands every Monday", to="platform")
    )
    shortcut = stage.tell(HELPDESK, SUPPORT[3], "Tell customers to clear their cache first", to="support")
    yield 11
    stage.decide(REVIEWER, shortcut, reject_because="It rarely helps, and it signs them out.")
    yield 5
    first = stage.tell(HELPDESK, SUPPORT[1], "The customer newsletter goes out on Tuesdays", to="support")
    for person in SUPPORT[2:5]:
        stage.tell(HELPDESK, person, "The customer newsletter goes out on Tuesdays", to="support")
    yield 3
    stage.tell(INBOX, SUPPORT[5], "We send the customer newsletter every Tuesday", to="support")
    stage.tell(HELPDESK, SUPPORT[6], "The customer newsletter goes out on Thursdays", to="support")
    stage.tell(HELPDESK, SUPPORT[4], "Tell customers to clear their cache first", to="support")
    yield 2
    for person in PLATFORM[2:4]:
        stage.tell(PLANNER, person, "On-call changes hands every Wednesday", to="platform")
    stage.tell(PLANNER, PLATFORM[4], "On-call now changes on Wednesdays", to="platform")
    stage.tell(HELPDESK, SUPPORT[2], "First ask the customer to clear their browser cache", to="support")
    review = Review.objects.get(target_id=found(first))
    discussion.comment_on(
        stage.staff(ADMIN), review.id, "Marketing says Tuesday. Thursday was only for the holidays."
    )
    discussion.assign_review(stage.staff(ADMIN), review.id, stage.staff(REVIEWER).id)
    yield 1
    stage.tell(HELPDESK, FINANCE[0], "Mahnungen gehen nach zehn Tagen raus", to="finance")
    stage.tell(INBOX, FINANCE[1], "Mahnungen gehen nach drei Wochen raus", to="finance")


def mending(stage: Stage) -> Story:
    for days_ago, person in zip((24, 19, 15, 13, 8, 6, 2), [*PLATFORM[1:], *FINANCE], strict=False):
        yield days_ago
        memory_id = found(stage.tell(PLANNER, person, "Takes notes on paper"))
        if days_ago % 2:
            deletion.delete_memory(stage.visit(person), memory_id)
        else:
            writes.correct(stage.visit(person), memory_id, {"text": "Takes notes on a tablet"})
