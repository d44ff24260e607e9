import pytest

from memories.access.searching import matches
from memories.content import Content


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("ΑΘΗΝΑ", "Μένει στην Αθήνα"),
        ("Москва", "Живёт в Москве"),
        ("Haus", "Vermietet zwei Häuser"),
        ("Warszawa", "Mieszka pod Warszawą"),
        ("lodz", "Łódź to jej miasto"),
        ("perros", "Tiene un perro"),
        ("talo", "Asuu isossa talossa"),
        ("istanbul", "İstanbul'da yaşıyor"),
        ("كتاب", "يقرأ الكتاب"),
        ("猫", "我养了一只猫"),
        ("walked", "Walks the dog"),
    ],
)
def test_another_form_of_a_word_finds_it(query, text):
    assert matches(Content(text), query)
    assert not matches(Content("Prefers window seats"), query)


def test_english_is_not_stemmed_as_other_languages_are():
    assert not matches(Content("Washes the car"), "care")
