"""Four people leave: one is gone, and the others wait for a hold, an approval and a ruling on a runbook."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from governance.models.base import found
from memsteward.demo.company import COMPLIANCE, HELPDESK, REVIEWER
from memsteward.demo.stage import Stage, Story
from workflows.compliance.holds import placing
from workflows.compliance.privacy import approval
from workflows.compliance.requests.intake import Filing

GONE, HELD, ASKING = "walter.former", "dora.disputed", "leo.leaving"
AUTHOR = "rita.runbook"


def four_erasures(stage: Stage) -> Story:
    def enter(person: str, reference: str) -> UUID:
        return approval.file(officer, Filing(type="erasure", subject=person, reference=reference)).id

    yield 21
    officer = stage.staff(COMPLIANCE)
    stage.tell(HELPDESK, GONE, "Prefers a standing desk by the window")
    stage.ask(HELPDESK, GONE, "Which desk should we book?")
    stage.tell(HELPDESK, HELD, "Likes replies by email")
    promise = found(stage.tell(HELPDESK, HELD, "Was promised a refund for the damaged monitor"))
    stage.tell(HELPDESK, ASKING, "Cycles to the office")
    for lesson in (
        "Leo found that the label printer needs a restart after each paper change",
        "Refunds over 200 euros need a second signature",
    ):
        stage.decide(REVIEWER, stage.tell(HELPDESK, ASKING, lesson, to="support"))
    runbook = "To reset a locked badge reader, hold its side button for ten seconds"
    stage.decide(REVIEWER, stage.tell(HELPDESK, AUTHOR, runbook, to="support"))
    yield 12
    approval.approve(officer, enter(GONE, "Ticket 5214"))
    terms = placing.Terms(
        subject=HELD,
        memories=[promise],
        matter="Small claim 88, damaged monitor",
        reason="Counsel needs what the assistant was told about the refund.",
        review_on=timezone.localdate() + timedelta(days=45),
    )
    placing.place(officer, terms)
    yield 5
    approval.approve(officer, enter(HELD, "Letter 121"))
    yield 1
    enter(ASKING, "Ticket 5322")
    approval.approve(officer, enter(AUTHOR, "Ticket 5325"))
