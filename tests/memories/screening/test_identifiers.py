"""Numbers are made up, or are the published examples of their format. Model-labelled."""

import pytest

from memories.screening import find_identifiers, redact


@pytest.mark.parametrize(
    ("template", "value", "kind"),
    [
        ("Write to {}.", "ann.o'neil+news@mail.example.co.uk", "email"),
        ("<{}>", "josé@example.com", "email"),
        ("邮箱是{}。", "ann@example.com", "email"),
        ("Write to {}", "ann＠example．com", "email"),
        ("Write to {}", "ann [at] example [dot] com", "email"),
        ("Ann, {}", "+44 20 7946 0958", "phone"),
        ("Ann, {}", "+49 (0)30 901820", "phone"),
        ("Ann, {}.", "(415) 555-0132", "phone"),
        ("Ann, {}", "415.555.0132 x12", "phone"),
        ("Ann, {}", "06 12 34 56 78", "phone"),
        ("Her mobile is {}", "4155550132", "phone"),
        ("Call me on {} after six", "555 0132", "phone"),
        ("{} (work)", "91 234 56 78", "phone"),
        ("Try {} 24 hours a day 7 days a week", "+44 20 7946 0958", "phone"),
        ("手机{}", "13812345678", "phone"),
        ("Pays with {}", "4111 1111 1111 1111", "card"),
        ("Pays with {} 12/27", "5555-5555-5555-4444", "card"),
        ("Pays with {} 123", "4111 1111 1111 1111", "card"),
        ("Since 2020 {}", "4111 1111 1111 1111", "card"),
        ("Amex {}", "3782 822463 10005", "card"),
        ("{}", "４１１１１１１１１１１１１１１１", "card"),
        ("Pay {} by Friday", "DE89 3704 0044 0532 0130 00", "iban"),
        ("iban:{}.", "gb82west12345698765432", "iban"),
        ("Has {}", "078-05-1120", "national_id"),
        ("SSN: {}", "078051120", "national_id"),
        ("Her social security number is {}.", "078 05 1120", "national_id"),
        ("Has {}", "AB 12 34 56 C", "national_id"),
        ("Tiene {}", "12345678Z", "national_id"),
        ("Tem {}", "390.533.447-05", "national_id"),
        ("My passport number is {}", "X1234567", "national_id"),
        ("From {}.", "203.0.113.7", "ip_address"),
        ("From {}", "2001:db8::8a2e:370:7334", "ip_address"),
    ],
)
def test_an_identifier_is_found_whole(template, value, kind):
    text = template.format(value)
    assert redact(text, find_identifiers(text)) == template.format(f"[{kind}]")


def test_neighbouring_numbers_are_told_apart():
    text = "415-555-0132 415-555-0133, +44 20 7946 0958 4111 1111 1111 1111"
    assert redact(text, find_identifiers(text)) == "[phone] [phone], [phone] [card]"


@pytest.mark.parametrize(
    "text",
    [
        "Clone git@example.com:acme/app.git",
        "Uses logo@2x.png and react@18.2.0",
        "Called on 2024-03-01 10:30",
        "Called on 01.03.2024",
        "Worked the phones 2019-2023",
        "Order 4111111111111111",
        "Order number 415-555-0132",
        "Part 123-45-6789",
        "Card 4111 1111 1111 1112",
        "At 1719830400000",
        "Earns 1 200 000 EUR",
        "Grew by +1234567.89",
        "ISBN 978-0-306-40615-7",
        "Request 12345678-1234-4234-8234-123456789012",
        "DE00 3704 0044 0532 0130 00",
        "Passport expires in 2031",
        "Runs version 1.2.3.4",
        "Listens on 127.0.0.1",
        "Meets at 10:30:45",
        "Uses std::vector",
        "Lives at 38.7223, -9.1393",
        "ZIP 02139-4307",
    ],
)
def test_other_numbers_pass(text):
    assert find_identifiers(text) == []


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Die steuerliche Identifikationsnummer der Kundin lautet 86 095 742 719.", "86 095 742 719"),
        ("Het burgerservicenummer van mevrouw Voorbeeld is 111222333.", "111222333"),
        ("Numer PESEL klientki to 44051401359.", "44051401359"),
        ("Son numéro de sécurité sociale : 295109912611193", "295109912611193"),
        ("Hans personnummer är 880320-0016.", "880320-0016"),
        ("Asiakas 131052-308T soitti.", "131052-308T"),
        ("AHV 756.9217.0769.85", "756.9217.0769.85"),
        ("Die Ausweisnummer des Kunden ist T22000129", "T22000129"),
    ],
)
def test_european_ids_are_found_by_their_name_or_form(text, number):
    assert [(each.type, text[each.start : each.end]) for each in find_identifiers(text)] == [
        ("national_id", number)
    ]


def test_a_number_that_only_passes_a_check_is_no_id():
    assert find_identifiers("Die Bestellung 86095742719 ist unterwegs") == []
