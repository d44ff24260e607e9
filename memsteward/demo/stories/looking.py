"""Staff look at a person's memories, with a reason."""

from governance import grants, subjects
from governance.models.base import found
from memories import reading, staff_access, writing
from memsteward.demo.company import ADMIN, COMPLIANCE, HELPDESK, PERSON
from memsteward.demo.stage import Stage, Story


def staff_look_with_a_reason(stage: Stage) -> Story:
    yield 6
    centre = found(stage.tell(HELPDESK, PERSON, "Books travel to cost centre 4410", key="cost_centre"))
    yield 4
    officer = stage.staff(COMPLIANCE)
    person = found(subjects.find_subject(officer, PERSON))
    ask = grants.Ask(
        purpose="correction", reason="Ticket 5107: trips are charged to the wrong team", minutes=15
    )
    grants.ask_for_access(officer, person.id, ask)
    reading.read_memory(staff_access.to_read(officer, centre), centre)
    writing.correct(
        staff_access.to_correct(officer, centre), centre, {"text": "Books travel to cost centre 4140"}
    )
    yield 0
    admin = stage.staff(ADMIN)
    ask = grants.Ask(
        purpose="incident",
        reason="The lunch agent may have ignored an allergy (ticket 5230)",
        special_categories=True,
    )
    grants.ask_for_access(admin, found(subjects.find_subject(admin, "omar.example")).id, ask)
