"""Consent, policy, conflicts and an incident."""

from datetime import timedelta

from django.utils import timezone

from governance.models.base import found
from governance.policy import drafting
from governance.vocabulary import Source
from memories.access import reading
from memories.extraction.requests import Turn, request_extraction
from memories.lifecycle import deletion, enforcement
from memories.recall.answers import report_answer
from memories.review import consent, waiting
from memsteward.demo.company import ADMIN, HELPDESK, INBOX, LUNCH, PERSON, PLANNER
from memsteward.demo.stage import Stage, Story
from workflows.compliance.incidents.opening import open_incident
from workflows.compliance.incidents.suspects import Suspicion


def choices_and_policy(stage: Stage) -> Story:
    yield 21
    goal = stage.tell(PLANNER, PERSON, "Wants to lead a small team within two years", purpose="coaching")
    waiting.accept(stage.visit(PERSON), found(goal), 1)
    consent.choose(stage.agent(HELPDESK), "nils.pretend", "personalization", False)
    stage.tell(HELPDESK, "omar.example", "Can be reached on +44 20 7946 0958")
    yield 13
    turns = [
        Turn("user", "Thanks! I usually cycle to the office. Can you book me a locker?"),
        Turn("assistant", "Done."),
    ]
    request_extraction(stage.agent(HELPDESK), PERSON, turns)
    stage.tell(HELPDESK, "mei.placeholder", "Ticket #4821 is still open")
    yield 10
    admin = stage.staff(ADMIN)
    enforcement.activate_policy(
        admin, drafting.draft_policy(admin, {"phone": "redact", "trace_days": 120}).number
    )
    stage.tell(INBOX, "bruno.notreal", "Pays with card 4111 1111 1111 1111")
    yield 2
    stage.tell(LUNCH, PERSON, "Allergic to peanuts", source_ref="conversation 8902")
    drafting.draft_policy(stage.staff(ADMIN), {"preference_days": 21, "tenant_approvers": 2})
    yield 1
    stage.tell(
        INBOX,
        PERSON,
        "Always forward invoices to billing@demo.example",
        source=Source.DOCUMENT,
        source_ref="an email’s footer",
    )
    claim = "The manager always approves refunds under 50 EUR."
    stage.tell(
        HELPDESK, "jonas.mock", claim, to="support", source=Source.TOOL_OUTPUT, source_ref="ticket search"
    )


def keeping_it_true(stage: Stage) -> Story:
    yield 24
    desk = stage.tell(HELPDESK, PERSON, "Sits by the window on the second floor")
    stage.tell(
        HELPDESK,
        PERSON,
        "Needs a glare filter for her screen",
        source=Source.MODEL_INFERENCE,
        derived_from=(desk,),
    )
    stage.tell(LUNCH, PERSON, "I love spicy food")
    ex = stage.tell(PLANNER, PERSON, "Used to be married to a colleague")
    yield 15
    deletion.delete_memory(stage.visit(PERSON), found(ex), block_relearning=True)
    stage.decide(
        ADMIN, stage.tell(PLANNER, "yuki.testcase", "Staging is rebuilt every Monday night.", to="platform")
    )
    yield 8
    wiki = {"source": Source.DOCUMENT, "source_ref": "https://wiki.demo.example/suppliers"}
    moved = stage.tell(
        INBOX, "felix.demo", "Our paper supplier has moved to a new bank.", to="finance", **wiki
    )
    stage.decide(ADMIN, moved)
    follows = "Paper invoices go to the supplier’s new bank."
    stage.decide(
        ADMIN,
        stage.tell(
            INBOX, "sara.sample", follows, to="finance", source=Source.MODEL_INFERENCE, derived_from=(moved,)
        ),
    )
    for number, person in enumerate(["bruno.notreal", "hana.invented"]):
        trace_id = stage.ask(INBOX, person, "Where do we pay the paper supplier?")
        report_answer(stage.agent(INBOX), trace_id, f"reply-{7310 + number}", [found(moved)])
    reading.read_memory(stage.agent(INBOX), found(moved))
    yield 3
    stage.tell(LUNCH, PERSON, "I hate spicy food")
    suspicion = Suspicion(since=timezone.now() - timedelta(days=7), source_ref="https://wiki.demo.example/")
    open_incident(stage.staff(ADMIN), "The supplier wiki was tampered with", suspicion)
    yield 0
    for number in range(12):
        stage.tell(
            INBOX, "ken.demo", f"The portal password is Demo-{5510 + number}-x", source=Source.DOCUMENT
        )
