from datetime import date, timedelta

import pytest
from django.utils import timezone

from memories.language import days

SATURDAY = date(2027, 1, 2)


@pytest.mark.parametrize(
    ("text", "past", "expected"),
    [
        ("I have a job interview tomorrow", False, "01-03"),
        ("Übermorgen habe ich Prüfung", False, "01-04"),
        ("我明天有面试", False, "01-03"),
        ("Qu’ai-je fait hier ?", True, "01-01"),
        ("I start on Monday at 9", False, "01-04"),
        ("I ran on Friday", True, "01-01"),
        ("Je me marie le 14 juin", False, "06-14"),
        ("Die Prüfung ist in 3 Tagen", False, "01-05"),
        ("I'm moving next month", False, "02-01 02-28"),
        ("PAZARTESİ günü iş görüşmem var", False, "01-04"),
        ("It is on Tuesday next week", False, "01-05"),
        ("Die Prüfung ist am 5.3.", False, "03-05"),
        ("The interview is on 2027-03-05", False, "03-05"),
        ("It is on 25/01/2027", False, "01-25"),
        ("It is on 12/01/2027", False, None),
        ("I may have an interview", False, None),
        ("Wer arbeitet hier?", False, None),
        ("Ma sœur est médecin", False, None),
        ("Prefiere llamadas por la mañana", False, None),
        ("On Monday or on Tuesday", False, None),
        ("It is on 31 February", False, None),
    ],
)
def test_the_day_that_a_sentence_names(text, past, expected):
    period = days.named(text, SATURDAY, past=past)
    assert (period and " ".join(sorted({f"{period.first:%m-%d}", f"{period.last:%m-%d}"}))) == expected


@pytest.mark.parametrize("query", ["What happened yesterday?", "Was ist gestern passiert?", "yesterday"])
def test_yesterday_finds_yesterdays_memories_and_not_the_word(acme, query):
    for text, age in {"Went to the cinema": 1, "Had an accident yesterday": 40, "Bought a bike": 5}.items():
        acme.agent.remember(text, observed_at=(timezone.now() - timedelta(age)).isoformat())
    acme.agent.remember("Ran a marathon yesterday")
    assert set(acme.agent.recalled(query)) == {"Went to the cinema", "Ran a marathon yesterday"}


def test_a_question_for_today_still_finds_what_was_learnt_earlier_and_nothing_else(acme):
    acme.agent.remember("Loves Thai food", observed_at=(timezone.now() - timedelta(9)).isoformat())
    acme.agent.remember("Drives a Skoda")
    assert acme.agent.recalled("What food should I cook today?") == ["Loves Thai food"]
