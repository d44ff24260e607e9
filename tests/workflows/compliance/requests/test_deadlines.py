from datetime import date, timedelta

import pytest

from workflows.compliance.requests.deadlines import calendars, deadline
from workflows.models.privacy import Clock

day = date.fromisoformat


@pytest.mark.parametrize(
    ("regime", "received", "facts", "due", "said"),
    [
        ("gdpr", "2027-03-05", {}, "2027-04-05", "One month later"),
        ("gdpr", "2026-08-31", {}, "2026-09-30", "no day 31"),
        ("gdpr", "2027-01-31", {}, "2027-03-01", "a Sunday"),
        ("gdpr", "2028-01-31", {}, "2028-02-29", "no day 31"),
        ("gdpr", "2027-02-01", {}, "2027-03-01", "One month later"),
        ("gdpr", "2027-01-31", {"extended": True}, "2027-04-30", "three in all"),
        ("gdpr", "2027-02-26", {}, "2027-03-26", "One month later"),
        ("gdpr", "2027-02-26", {"calendar": "DE"}, "2027-03-30", "Good Friday"),
        ("gdpr", "2026-12-06", {"calendar": "DE"}, "2027-01-06", "One month later"),
        ("gdpr", "2026-12-06", {"calendar": "DE-BY"}, "2027-01-07", "Epiphany"),
        (
            "gdpr",
            "2027-03-05",
            {"proof_received_on": day("2027-03-12"), "paused_days": 4},
            "2027-04-05",
            "month",
        ),
        ("uk_gdpr", "2027-03-05", {}, "2027-04-05", "One month later"),
        (
            "uk_gdpr",
            "2027-03-05",
            {"proof_received_on": day("2027-03-12")},
            "2027-04-12",
            "proof of identity",
        ),
        ("uk_gdpr", "2027-03-05", {"paused_days": 5}, "2027-04-12", "stood still for 5 days"),
        ("uk_gdpr", "2027-03-05", {"paused_days": 5, "request_type": "erasure"}, "2027-04-05", "One month"),
        ("ccpa", "2027-03-05", {}, "2027-04-18", "Day 45"),
        ("ccpa", "2027-03-05", {"request_type": "objection"}, "2027-03-25", "fifteenth business day"),
        ("ccpa", "2027-03-06", {"request_type": "restriction", "extended": True}, "2027-03-26", "cannot be"),
        ("ccpa", "2026-12-29", {"request_type": "objection", "calendar": "US-CA"}, "2027-01-20", "fifteenth"),
        (
            "ccpa",
            "2027-03-05",
            {"proof_received_on": day("2027-03-12"), "paused_days": 4},
            "2027-04-18",
            "Day 45",
        ),
        ("ccpa", "2027-03-05", {"extended": True}, "2027-06-02", "day 90"),
    ],
)
def test_the_due_date_and_its_explanation(regime, received, facts, due, said):
    worked_out = deadline(Clock(regime, day(received), **facts))
    assert worked_out.due_on == day(due)
    assert said in " ".join(step.words for step in worked_out.steps)


@pytest.mark.parametrize(
    ("received", "calendar", "by"),
    [("2027-03-01", "", "2027-03-12"), ("2027-03-06", "", "2027-03-19"), ("2027-05-24", "US", "2027-06-07")],
)
def test_the_ccpa_wants_an_acknowledgement_by_the_tenth_business_day(received, calendar, by):
    assert deadline(Clock("ccpa", day(received), calendar)).acknowledge_by == day(by)
    assert deadline(Clock("gdpr", day(received), calendar)).acknowledge_by is None


def test_a_later_request_is_never_due_sooner_and_none_is_due_on_a_weekend():
    dues = [deadline(Clock("gdpr", day("2027-01-01") + timedelta(n), "GB-SCT")).due_on for n in range(731)]
    assert dues == sorted(dues)
    assert {each.weekday() for each in dues} == {0, 1, 2, 3, 4}


@pytest.mark.slow
def test_every_calendar_on_offer_works():
    for calendar in calendars():
        assert (
            day("2027-04-05")
            <= deadline(Clock("gdpr", day("2027-03-05"), calendar)).due_on
            < day("2027-04-20")
        )
