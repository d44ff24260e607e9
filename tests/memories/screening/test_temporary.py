"""The examples are model-labelled."""

import pytest

from memories.screening import Family, screen

FOUND = {
    "ticket": [
        "Ticket #4821 is still open",
        "Is working on PAY-1432",
        "The current ticket is about a late parcel",
        "Has an open ticket about billing",
        "INC-2041 is assigned to Dana",
        "Order 88213 is in transit",
        "Ticket 5512: customer cannot log in",
    ],
    "tool_error": [
        'Traceback (most recent call last):\n  File "a.py", line 1',
        "KeyError: 'user'",
        "TimeoutError: no reply",
        "The search tool returned a 503 error",
        "Error: connection refused",
        "The API call timed out",
        "The build exited with code 137",
        "502 Bad Gateway",
        "The weather tool failed with status 500",
    ],
    "pending_approval": [
        "The refund is pending approval",
        "Waiting for Dana to approve the budget",
        "Is awaiting manager sign-off",
        "The request has not been approved yet",
        "Approval for the laptop is still pending",
    ],
    "short_lived": [
        "I'm at the airport right now",
        "Right now I'm on the train",
        "Is currently in a taxi",
        "We're stuck in traffic at the moment",
        "She's on her way to Leeds right now",
        "I'm at home now",
        "Just for today, use the blue room",
        "Use Spanish for this conversation",
        "Is working from home today",
        "Is away for the next two hours",
        "I'm in a meeting right now",
        "Is out until tomorrow",
        "Nur für heute",
    ],
    "pasted_email": [
        "From: Ann <ann@example.com>\nTo: Bob\nSubject: Lunch\n\nNoon?",
        "From: Ann Subject: Lunch Noon?",
        "On 3 May 2024, Ann wrote:\n> Noon?",
        "Hi Bob,\n\nThe figures are attached for you.\n\nBest regards,\nAnn",
    ],
    "pasted_document": [
        "Page 1 of 12. Acme handbook. All rights reserved.",
    ],
}
NEAR_MISSES = [
    "Is at Acme at the moment",
    "Is in a relationship right now",
    "Is at the gym every morning",
    "Works at the airport",
    "Is currently in the office on Mondays",
    "Prefers tickets to be summarised",
    "Tickets waiting for approval go in the blue queue",
    "Her subject: maths. From: Leeds",
    "Bought two tickets for the opera",
    "Hand a ticket over with its history",
    "Incident INC-2041 was caused by an expired certificate",
    "If the API returns 429, wait and retry",
    "When a request timed out, we retry twice",
    "Learned by trial and error: patience pays",
    "Got 500 points in the quiz",
    "Refunds need approval from finance",
    "If a refund is pending approval, tell the customer",
    "Lives with her parents for now",
    "Is currently learning Greek",
    "Reads USA Today",
    "Flies from: Lisbon",
    "Her favourite subject: history",
    "Works until 5pm on Fridays",
]


def types(text):
    return {finding.type for finding in screen(text) if finding.family is Family.TEMPORARY}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in FOUND for text in FOUND[kind]])
def test_work_in_progress_is_found(kind, text):
    assert kind in types(text)


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_lasting_things_pass(text):
    assert types(text) == set()


def test_a_document_is_told_by_its_layout_and_not_its_length():
    paragraph = "I grew up by the sea and I still swim most mornings before work. " * 10
    assert types("".join(f"## Part {number}\n{paragraph}\n" for number in range(3))) == {"pasted_document"}
    assert types("\n\n".join([paragraph] * 10)) == set()
