"""A month at the privacy desk."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance.portal import settings as portal_settings
from memsteward.demo.company import ADMIN, COMPLIANCE, HELPDESK, LOGO, PERSON
from memsteward.demo.stage import Stage, Story
from workflows.compliance.privacy import answers, approval, handling
from workflows.compliance.requests import intake, settings
from workflows.compliance.requests.intake import Filing
from workflows.people import linking


def the_privacy_desk(stage: Stage) -> Story:
    def enter(kind: str, person: str, days_on_the_way: int = 0, **more: Any) -> UUID:
        received_on = timezone.localdate() - timedelta(days=days_on_the_way)
        filing = Filing(type=kind, subject=person, received_on=received_on, **more)
        return approval.file(stage.staff(COMPLIANCE), filing).id

    yield 27
    officer = stage.staff(COMPLIANCE)
    settings.change(officer, calendar="IE", contact="Carla Placeholder, privacy@demo.example")
    portal_settings.change(
        stage.staff(ADMIN),
        logo=portal_settings.logo_from(LOGO.encode()),
        accent="#7a3e9d",
        imprint_url="https://demo.example/imprint",
        privacy_url="https://demo.example/privacy",
        home_url="https://demo.example/",
        public_entry=True,
    )
    stranger = enter("access", "never.here", 2, reference="Letter 114")
    handling.check_identity(officer, stranger, "A reply from the address on the letter")
    approval.approve(officer, stranger)
    yield 24
    stage.tell(HELPDESK, "mei.placeholder", "Swapped desks with Omar Example, and left him the plant")
    stage.tell(HELPDESK, "jonas.mock", "Omar Example covers the Friday shift", to="support")
    access = enter("access", "omar.example", 2, reference="Ticket 5120")
    handling.check_identity(officer, access, "Confirmed by a call to the number on file")
    yield 15
    answers.refuse(
        officer,
        enter("access", "theo.placeholder", reference="Ticket 5188"),
        "identity",
        "The request came from an address that we do not know, and our two questions went unanswered.",
    )
    approval.approve(officer, enter("restriction", "rosa.specimen", details="Until my complaint is decided."))
    yield 6
    approval.approve(officer, access)
    enter("portability", "hana.invented", contact="hana@demo.example", locale="de")
    unclear = enter("objection", "ivan.example", 3, regime="uk_gdpr", details="Please stop the suggestions.")
    handling.ask_to_clarify(officer, unclear, "Do you mean the lunch suggestions, or all assistants?")
    yield 3
    linking.add_alias(officer, PERSON, "lena.sample@demo.example", "email")
    linking.add_alias(officer, PERSON, "+353 20 912 3456", "phone")
    stage.tell(HELPDESK, "cust_8841", "Writes from greta.madeup@demo.example")
    stage.tell(HELPDESK, "cust_8841", "Prefers parcels left with the neighbour")
    stage.tell(HELPDESK, "ken.demo", "Shares a locker with greta.madeup@demo.example")
    enter("access", "Greta.Madeup@demo.example", 1, reference="Ticket 5296")
    enter("portability", "lucia.mock", 1, regime="ccpa", reference="Ticket 5301")
    enter("portability", "lucia.mock", regime="ccpa", reference="Letter 131")
    details = "The planning assistant keeps assuming that I work full time. I work four days a week."
    intake.receive(stage.visit(PERSON), Filing(type="correction", details=details))
