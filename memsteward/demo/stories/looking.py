"""Staff look at a person's memories, with a reason."""

from governance.grants import granting
from governance.models.base import found
from governance.people import subjects
from memories.access import grants, reading
from memories.writing import writes
from memsteward.demo.company import ADMIN, COMPLIANCE, HELPDESK, PERSON
from memsteward.demo.stage import Stage, Story


def staff_look_with_a_reason(stage: Stage) -> Story:
    yield 6
    centre = found(stage.tell(HELPDESK, PERSON, "Books travel to cost centre 4410", key="cost_centre"))
    yield 4
    officer = stage.staff(COMPLIANCE)
    person = found(subjects.find_subject(officer, PERSON))
    ask = granting.Ask(
        purpose="correction", reason="Ticket 5107: trips are charged to the wrong team", minutes=15
    )
    granting.ask_for_access(officer, person.id, ask)
    reading.read_memory(grants.to_read(officer, centre), centre)
    writes.correct(grants.to_correct(officer, centre), centre, {"text": "Books travel to cost centre 4140"})
    yield 0
    admin = stage.staff(ADMIN)
    ask = granting.Ask(
        purpose="incident",
        reason="The lunch agent may have ignored an allergy (ticket 5230)",
        special_categories=True,
    )
    granting.ask_for_access(admin, found(subjects.find_subject(admin, "omar.example")).id, ask)
