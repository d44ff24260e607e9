import pytest

from governance.people import match_keys
from governance.people.identifiers import normal_form


@pytest.mark.parametrize(
    ("kind", "text", "form"),
    [
        ("email", "Mara.Quill@Example.COM", "mara.quill@example.com"),
        ("email", "mailto:JÜRGEN@bücher.example", "jürgen@bücher.example"),
        ("email", "mara at example.com", None),
        ("phone", "+44 (0)20 7946-0018", "+442079460018"),
        ("phone", "0044 20 7946 0018", "+442079460018"),
        ("phone", "\u202a+1 (415) 555‑0132\u202c", "+14155550132"),
        ("phone", "＋８１ ９０-１２３４-５６７８", "+819012345678"),
        ("phone", "020 7946 0018", "02079460018"),
        ("phone", "+44 20", None),
        ("phone", "cust_88410012", None),
    ],
)
def test_normal_forms(kind, text, form):
    assert normal_form(kind, text) == form


@pytest.mark.parametrize(
    ("stored", "asked", "matches"),
    [
        ("carol", "Carol", True),
        ("José Ñandú", "jose.nandu", True),
        ("Ольга", "ОЛЬГА", True),
        ("cust_8841", "CUST-8841", True),
        ("cust_008841", "8841", True),
        ("8841", "cust_8841", True),
        ("mara.quill@example.com", "maraquill+shop@example.com", True),
        ("mara.quill@example.com", "Mara Quill <mara.quill@example.com>", True),
        ("auth0|mara.quill@example.com", "mara.quill@example.com", True),
        ("mara.quill@example.com", "mara.quil@example.com", True),
        ("mara.quill@example.com", "mara.quill@exmaple.com", True),
        ("mara.quill@example.com", "mara.quill", True),
        ("mara.quill", "mara.quill@example.com", True),
        ("+442079460018", "020 7946 0018", True),
        ("whatsapp:+442079460018", "+44 20 7946 0018", True),
        ("whatsapp:+442079460018", "020 7946 0018", True),
        ("442079460018@s.whatsapp.net", "020 7946 0018", True),
        ("Łukasz Sørensen", "lukasz.sorensen", True),
        ("cust_8841", "cust_8842", False),
        ("cust_8841", "order_8841", False),
        ("anna", "ann", False),
        ("info@example.com", "info@example.org", False),
        ("+442079460018", "+442079460019", False),
    ],
)
def test_near_ids(stored, asked, matches):
    assert bool(match_keys.of_id(stored) & match_keys.near(asked)) == matches


@pytest.mark.parametrize(
    ("text", "asked", "matches"),
    [
        ("User's email address is Greta.Lind@example.org.", "greta.lind@example.org", True),
        ("她的邮箱是greta@example.org。", "greta@example.org", True),
        ("Schreibt von jürgen@bücher.example", "Jürgen@bücher.example", True),
        ("Rappeler au 06 12 34 56 78 9h", "+33 6 12 34 56 78", True),
        ("电话13800138000", "+86 138 0013 8000", True),
        ("Tel. 030/1234 5678", "+49 30 12345678", True),
        ("Customer number is KD-20931.", "kd20931", True),
        ("Writes from margreta.lind@example.org", "greta.lind@example.org", False),
        ("Moved on 2026-03-04", "20260304", False),
        ("Carol is her sister", "carol", False),
    ],
)
def test_addresses_and_numbers_in_text(text, asked, matches):
    assert bool(match_keys.of_text(text) & match_keys.in_memories(asked)) == matches
