"""Remembering, correcting, sharing and running the place."""

from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from governance.agents import api_keys
from governance.errors import Forbidden
from governance.models.base import found
from governance.permissions import Role
from governance.staff import invitations
from governance.staff.members import Duties
from governance.vocabulary import Scope, Source
from memories.lifecycle import deletion, restrictions
from memories.vocabulary import Kind
from memories.writing import writes
from memsteward.demo.company import ADMIN, HELPDESK, INBOX, LUNCH, PERSON, PLANNER, REVIEWER
from memsteward.demo.stage import Stage, Story


def one_persons_month(stage: Stage) -> Story:
    yield 29
    city = stage.tell(HELPDESK, PERSON, "Lives in Berlin", key="home.city", source_ref="conversation 8012")
    stage.tell(
        HELPDESK, PERSON, "Prefers a short summary first", source=Source.MODEL_INFERENCE, standing=True
    )
    yield 26
    stage.tell(
        HELPDESK,
        PERSON,
        "Works on a Linux laptop with two monitors",
        source=Source.TRUSTED_SYSTEM,
        source_ref="asset register",
    )
    stage.tell(
        PLANNER, PERSON, "Prefers meetings before noon", key="meetings", source_ref="conversation 8140"
    )
    stage.ask(HELPDESK, PERSON, "Which city does she live in?")
    stage.tell(HELPDESK, PERSON, "Has an iPhone", source_ref="conversation 8151")
    yield 22
    stage.tell(LUNCH, PERSON, "Likes lentil soup and anything with lime", source_ref="conversation 8233")
    stage.tell(
        PLANNER, PERSON, "Is on a course in Ghent this week", expires_at=timezone.now() + timedelta(days=5)
    )
    moving = stage.tell(
        PLANNER, PERSON, "Is thinking about moving to the Platform team", source=Source.MODEL_INFERENCE
    )
    yield 19
    choir = stage.tell(
        PLANNER, PERSON, "Leaves early on Thursdays for choir practice", source_ref="conversation 8377"
    )
    stage.ask(PLANNER, PERSON, "When should I book a meeting?")
    stage.ask(LUNCH, PERSON, "What does she like for lunch?")
    yield 12
    person = stage.visit(PERSON)
    writes.correct(person, found(city), {"text": "Lives in Lisbon"})
    deletion.delete_memory(person, found(moving))
    yield 9
    stage.tell(
        HELPDESK,
        PERSON,
        "Lives in Berlin",
        key="home.city",
        source=Source.TRUSTED_SYSTEM,
        source_ref="old ticket",
    )
    stage.tell(HELPDESK, PERSON, "Has replaced her iPhone with a Fairphone", source_ref="conversation 8649")
    stage.tell(HELPDESK, PERSON, "Speaks Portuguese and German", source_ref="conversation 8655")
    stage.tell(LUNCH, PERSON, "Trinkt nachmittags am liebsten grünen Tee", source_ref="conversation 8702")
    stage.tell(HELPDESK, PERSON, "Le mot de passe wifi de son bureau est Exemple2024!")
    stage.ask(LUNCH, PERSON, "What does she drink?")
    stage.ask(HELPDESK, PERSON, "Which city does she live in?")
    yield 4
    restrictions.set_paused(stage.visit(PERSON), found(choir), True)
    stage.ask(HELPDESK, PERSON, "What laptop does she work on?")
    yield 1
    stage.ask(HELPDESK, PERSON, "Where does she live? We need to ship a headset.")
    stage.ask(HELPDESK, PERSON, "How do I hand over a ticket?")


def shared_memories(stage: Stage) -> Story:
    yield 28
    handover = "Hand a ticket over with its history only."
    stage.decide(
        REVIEWER,
        stage.tell(HELPDESK, "omar.example", handover, to="support", key="handover", kind=Kind.PROCEDURE),
    )
    yield 25
    stage.decide(
        REVIEWER, stage.tell(PLANNER, "kofi.madeup", "Staging is rebuilt every Sunday night.", to="platform")
    )
    stage.decide(
        ADMIN,
        stage.tell(INBOX, "hana.invented", "Expenses are due by the fifth of the month.", to=Scope.TENANT),
    )
    yield 18
    stage.decide(
        ADMIN,
        stage.tell(
            HELPDESK,
            "mei.placeholder",
            "Replacement headsets ship from the Porto office.",
            to=Scope.APPLICATION,
        ),
    )
    stage.decide(
        REVIEWER,
        stage.tell(
            HELPDESK,
            PERSON,
            "Greet customers by the name that they signed with.",
            to="support",
            kind=Kind.PROCEDURE,
        ),
    )
    yield 14
    hasty = stage.tell(
        HELPDESK,
        "jonas.mock",
        "Close tickets after one day without a reply.",
        to="support",
        source=Source.MODEL_INFERENCE,
    )
    stage.decide(
        REVIEWER, hasty, reject_because="We wait five working days. This came from one unusual week."
    )
    stage.decide(
        ADMIN, stage.tell(INBOX, "bruno.notreal", "Supplier invoices are paid on Wednesdays.", to="finance")
    )
    yield 3
    fuller = "Hand a ticket over with its history, the customer’s time zone and a named contact."
    stage.tell(
        HELPDESK,
        PERSON,
        fuller,
        to="support",
        key="handover",
        kind=Kind.PROCEDURE,
        source_ref="conversation 8841",
    )
    yield 2
    stage.tell(
        INBOX,
        "felix.demo",
        "Refunds above 200 EUR need a second signature.",
        to=Scope.TENANT,
        source=Source.DOCUMENT,
        source_ref="Finance handbook, page 12",
    )
    own = stage.tell(PLANNER, "ada.example", "Release notes go out on Thursdays.", to="platform")
    with suppress(Forbidden):
        stage.decide(ADMIN, own)
    yield 1
    stage.tell(
        PLANNER,
        "ines.pretend",
        "Database upgrades are announced a week ahead.",
        to="platform",
        kind=Kind.PROCEDURE,
    )


def running_the_place(stage: Stage) -> Story:
    yield 16
    admin = stage.staff(ADMIN)
    api_keys.revoke_key(admin, api_keys.create_agent_key(admin, PLANNER).key.id)
    yield 6
    for number, person in enumerate(
        ["ivan.example", "ken.demo", "theo.placeholder", "felix.demo", "sara.sample"]
    ):
        stage.tell(INBOX, person, f"The portal password is Demo-{4410 + number}-x", source=Source.DOCUMENT)
    yield 2
    with suppress(Forbidden):
        deletion.delete_memories_of(stage.agent(INBOX), "ken.demo")
    invitations.invite_staff(
        stage.staff(ADMIN), "remy@demo.example", Duties(roles=[Role.REVIEWER], teams=["finance"])
    )
