"""Files as people really save them. None of this needs a database."""

import io
import json
import tracemalloc
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workflows.exchange.imports.files import dates, limits, parsing
from workflows.exchange.imports.files.formats import archives
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.rows import Unreadable
from workflows.exchange.imports.files.spool import spool

MARCH, APRIL = datetime(2025, 3, 25, tzinfo=UTC), datetime(2025, 4, 1, tzinfo=UTC)
CLEAN = 'subject,text,created_at\nalice,"Likes café, no sugar",2025-03-25\n1042,Works in Zürich,2025-04-01\n'
EXPECTED = [("alice", "Likes café, no sugar", MARCH), ("1042", "Works in Zürich", APRIL)]
ITEMS = [
    {"user_id": "alice", "content": "Likes café, no sugar", "timestamp": 1742860800},
    {"user_id": 1042, "content": "Works in Zürich", "timestamp": 1743465600000},
]


def read(content, mapping=None, **options):
    content = content if isinstance(content, str | bytes | io.IOBase) else json.dumps(content)
    content = content.encode() if isinstance(content, str) else content
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    with parsing.parsed(file, Options(**options)) as parsed:
        mapping = (mapping or Mapping()).completed(parsed.survey)
        mapping.check(parsed.survey)
        records = (record for page in parsed.pages() for record in page)
        return parsed.format, list(mapping.rows(records, parsed.survey, parsed.format))


def said(content, mapping=None, **options):
    rows = read(content, mapping, **options)[1]
    return [row.fault.code if row.fault else (row.subject, row.text, row.observed_at) for row in rows]


def fault(content, mapping=None, **options):
    with pytest.raises(Unreadable) as raised:
        read(content, mapping, **options)
    return raised.value


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def archive(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return file.getvalue()


SHEET = [
    ["Customer notes"],
    [],
    [None, "User ID", "Memory", "Date"],
    [None, "alice", "Likes café, no sugar", MARCH.date()],
    [],
    [None, 1042.0, "Works in Zürich", "1 Apr 2025", "check this"],
]
SAME = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "accents apart, and no-break spaces": CLEAN.replace("é", "e\u0301").replace("in Z", "in\xa0Z"),
    "German Excel": "sep=;\r\nKunde;Notiz;Datum;\r\nalice;Likes café, no sugar;25.03.2025;\r\n;;;\r\n"
    "1042;Works in Zürich;01.04.2025;\r\n",
    "titles and American dates": "Export\nSubject,all notes\n\nUser\tMemory Text\tCreated\n"
    "alice\tLikes café, no sugar\t3/25/25\n1042\tWorks in Zürich\t4/1/25 12:00 AM",
    "two files joined": CLEAN.replace("\n1042", "\n\ufeffsubject,text,created_at\n1042"),
    "a table from a chat": "```\n| subject | text | date |\n|---|---|---|\n"
    "| alice | Likes café, no sugar | 45741 |\n| 1042 | Works in Zürich | April 1st, 2025 |\n```",
    "a workbook with notes": workbook(Readme=[["Ask Ada"]], Notes=SHEET),
    "zipped": archive({"__MACOSX/._notes.csv": "x", "export/notes.csv": CLEAN}),
    "JSON": json.dumps(ITEMS, indent=1, ensure_ascii=False).encode("utf-16"),
    "JSON, wrapped and commented": "// exported\n" + json.dumps({"count": 2, "data": {"rows": ITEMS}}),
    "JSON Lines": "\n\n".join(map(json.dumps, ITEMS)),
    "pages of JSON": "\n".join(json.dumps({"results": [each]}, indent=2) for each in ITEMS),
    "JSON by person": [
        {"user": "alice", "memories": [{"text": "Likes café, no sugar", "date": "2025-03-25"}]},
        {"memories": [{"text": "Works in Zürich", "date": "2025-04-01"}], "user": 1042},
    ],
}


@pytest.mark.parametrize("name", SAME)
def test_however_it_was_saved_it_reads_the_same(name):
    assert said(SAME[name]) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Søren’s crème brûlée costs 5 € – naïve"),
        ("cp1250", "Mieszka w Łodzi i lubi żółte książki"),
        ("cp1250", "Přijde včas a má rád řízky"),
        ("cp1254", "İstanbul’da yaşıyor, çay içmeyi seviyor"),
        ("cp1251", "Wants all the invoices sent to Мария before the end of the month"),
        ("cp1251", "Живёт в Москве и предпочитает короткие ответы на русском языке"),
        ("mac-roman", "Likes café, no sugar, and works in Zürich"),
        ("cp1253", "Μένει στην Αθήνα και προτιμά σύντομες απαντήσεις"),
        ("cp932", "私の名前は太郎です。東京に住んでいます"),
        ("gb18030", "我对坚果过敏，喜欢简短的回答"),
        ("cp949", "서울에 살고 있으며 짧은 답변을 좋아합니다"),
    ],
)
def test_an_old_encoding_is_read_rightly_or_asked_about(encoding, text):
    content = ("subject;text\n" + "bob;Likes tea\n" * 6000 + f"alice;{text}\n").encode(encoding)
    try:
        assert said(content)[-1] == ("alice", text, None)
    except Unreadable as question:
        assert encoding != "cp1252"
        assert (question.option, encoding in question.message) == ("encoding", True)  # noqa: PT017
        assert said(content, encoding=encoding)[-1] == ("alice", text, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("subject", ["al", "ali"])
def test_a_character_that_the_sample_cuts_in_two_does_not_hide_the_encoding(encoding, subject):
    text = "😀" * 300_000
    assert said(json.dumps([{"user": subject, "text": text}], ensure_ascii=False).encode(encoding)) == [
        (subject, text, None)
    ]


def test_json_as_python_and_javascript_write_it():
    texts = ["Cut \ud83d…", "Cut \ude00", "Whole 😀", 'Quotes {"a": NaN, "b": "\\ud83d"}']
    items = [{"user": "alice", "text": text, "confidence": float("nan")} for text in texts] * 1000
    expected = ["damaged", "damaged", *(("alice", text, None) for text in texts[2:])] * 1000
    assert said(items) == expected
    assert said(f"```json\n# Saved today\n{json.dumps(items, indent=1)}\n```") == expected


def test_json_with_a_long_id_and_a_pasted_tab():
    content = '[{"user": 89441000300000000001, "text": "Likes\ttea", "confidence": 0.5}]'
    assert said(content) == [("89441000300000000001", "Likes tea", None)]


def test_malformed_json_is_not_quoted():
    refused = fault('[{"user": "alice",\n"text": "' + "é" * 40 + '" ' + "é" * 40 + "}]")
    assert refused.message == "Malformed JSON on line 2: invalid char in json text."


def test_one_bad_row_is_refused_alone_and_under_its_own_number():
    content = (
        b'subject,text,date\nalice,"Two\nlines \xc3\xa9\xc3\xa9",\n'
        b"bob,Likes tea, and jazz,\nNULL,Likes tea,\n"
        b'1.23457E+11,Likes tea,\nbob,Likes t\xffa,\nbob,Likes tea,March\nbob,"Big" fan of jazz,\n'
    )
    assert [(row.number, row.fault.code if row.fault else row.text) for row in read(content)[1]] == [
        (2, "Two\nlines éé"),
        (3, "invalid"),
        (4, "no_subject"),
        (5, "invalid"),
        (6, "damaged"),
        (7, "invalid"),
        (8, '"Big" fan of jazz'),
    ]
    assert said("subject,text\nbob,Likes tea, and jazz\nbob,Tea")[0] == "too_many_cells"
    lines = [
        json.dumps(ITEMS[0]),
        '{"user_id": "bob", "con',
        json.dumps(ITEMS[1]),
        '{"a":' * 99 + "1" + "}" * 99,
    ]
    assert said("\n".join(lines)) == [EXPECTED[0], "malformed_json", EXPECTED[1], "too_deep"]
    assert said("subject,text,status,scope\nbob,Tea,deleted,\nbob,Tea,,team") == [
        "out_of_use",
        "shared_scope",
    ]


BROKEN = {
    "nothing": (b" \n", "empty", "empty"),
    "only names": ("subject,text\n", "empty", "no rows"),
    "an open quote": ('subject,text\nalice,"Likes tea\nbob,Has a "dog"\n', "open_quote", "Row 2"),
    "no person": ("text\nLikes tea", "no_subject_column", "Name the person"),
    "no text": ("subject,foo\nalice,bar", "no_text_column", "subject, foo"),
    "a date that reads two ways": (
        "subject,text,date\na,b,2025-01-02\na,c,01/02/2025",
        "ambiguous_date",
        "Row 3",
    ),
    "dates in both orders": (
        "user,text,date\na,b,25/03/25\na,b,03/25/25\na,c,1/2/25",
        "ambiguous_date",
        "Row 4",
    ),
    "cut JSON": (json.dumps(ITEMS, indent=1)[:-20], "malformed_json", "line 10"),
    "a comma too many": ('[{"text": "Likes tea"},\n]', "malformed_json", "comma too many"),
    "JSON under a title": ("My export\n" + json.dumps(ITEMS, indent=1), "malformed_json", "line 2"),
    "endless nesting": ("[" * 100_000, "too_deep", "32 levels"),
    "an endless number": ('[{"n": ' + "9" * 5000 + "}]", "malformed_json", "overflow"),
    "an endless list in an item": ('[{"n": [' + "1," * 600_000, "too_long", "1,000,000"),
    "an endless item": ('[{"text": "' + "x" * 3_000_000, "too_long", "1,000,000"),
    "an endless line": ("subject,text\n" + "x" * 1_000_001, "too_long", "line 2"),
    "a zip bomb": (archive({"notes.csv": "\n" * 11_000_000}), "too_large", "200 times"),
    "a cut workbook": (workbook(Notes=SHEET)[:-100], "damaged", "cut short"),
    "two sheets": (workbook(Old=SHEET, New=SHEET), "ambiguous_sheet", "Old, New"),
    "an old workbook": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "unknown_format", "Office"),
    "a picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "unknown_format", "not text"),
    "a later export": (
        {"format": "memsteward.portability", "version": 2, "memories": []},
        "unknown_format",
        "newer",
    ),
}


@pytest.mark.parametrize("name", BROKEN)
def test_what_cannot_be_read_is_refused_with_its_cause(name):
    content, code, cause = BROKEN[name]
    refused = fault(content)
    assert (refused.code, cause in refused.message) == (code, True), refused.message


def test_what_the_content_does_not_say_can_be_given():
    unnamed = Mapping(columns={"subject": "column 1", "text": "Column 2", "observed_at": "column 3"})
    assert said(CLEAN.partition("\n")[2], unnamed, header_row=0) == EXPECTED
    assert said(workbook(Old=SHEET[:4], New=SHEET), sheet="new") == EXPECTED
    assert said("subject,text,date\na,b,01/04/2025", Mapping(dates="day-first")) == [("a", "b", APRIL)]
    assert said(CLEAN, Mapping(columns={"observed_at": ""}))[0] == ("alice", "Likes café, no sugar", None)
    nested = [{"who": {"name": "alice"}, "payload": {"said": "Likes tea"}}]
    assert said(nested, Mapping(columns={"subject": "who.name", "text": "payload.said"}))[0][0] == "alice"


def test_dates():
    berlin, moment = ZoneInfo("Europe/Berlin"), datetime(2025, 3, 25, 8, 30, tzinfo=UTC)
    spellings = [
        *("2025-03-25T08:30:00Z", "2025-03-25 09:30", "2025-03-25 17:30:00+09", "2025-03-25 08:30:00 UTC"),
        *("25.03.2025 09:30", "3/25/2025 9:30 AM", "2025年3月25日 9:30", "25-Mar-25 09:30", "20250325093000"),
        *("Tue, 25 Mar 2025 08:30:00 GMT", "Tue Mar 25 2025 10:30:00 GMT+0200 (EET)"),
        *(1742891400, 1742891400000.0, "45741,3958333"),
    ]
    assert [each for each in spellings if dates.parse(each, None, berlin) != moment] == []
    for partial in (
        "March 2025",
        "25 March",
        "2025",
        "12",
        "2025-13-01",
        "31/02/2025",
        "25 Mar 2025 9:30 CST",
    ):
        with pytest.raises(ValueError):  # noqa: PT011
            dates.parse(partial, None, berlin)
    with pytest.raises(ValueError, match="month"):
        dates.parse("03/25/2025", dates.Order.DAY_FIRST, berlin)


def test_the_other_fields_as_a_data_frame_saves_them():
    content = (
        "subject;text;tags;metadata;confidence;standing;type\n"
        "alice;Likes tea;['food', 'drink'];{'app': 'desk', 'seen': True};0,75;TRUE;Preference\n"
        "alice;Likes jazz;music | fun;nan;90%;no;\n"
    )
    assert [(r.tags, r.metadata, r.confidence, r.standing, r.kind) for r in read(content)[1]] == [
        (("food", "drink"), {"app": "desk", "seen": True}, 0.75, True, "preference"),
        (("music", "fun"), {}, 0.9, False, None),
    ]


def test_mem0():
    item = {"id": "m1", "memory": "Likes tea", "user_id": "alice", "agent_id": "desk", "categories": ["food"]}
    item |= {"metadata": {"app": 1}, "created_at": "2025-03-24T17:00:00-07:00", "updated_at": None}
    format, (row, agents_own) = read({"results": [item, item | {"user_id": None}], "relations": [{"a": 1}]})
    assert (format, row.subject, row.text, row.observed_at) == (Format.MEM0, "alice", "Likes tea", MARCH)
    assert (row.tags, row.metadata, row.source_ref) == (("food", "agent_id:desk"), {"app": 1}, "mem0:m1")
    assert agents_own.fault.code == "no_subject"


def test_langgraph():
    item = {"namespace": ["memories", "alice"], "key": "a/b", "value": {"drink": "tea", "cups": 2}}
    format, (row,) = read([item | {"updated_at": MARCH.isoformat()}])
    assert (format, row.subject, row.text) == (Format.LANGGRAPH, "alice", "drink: tea\ncups: 2")
    assert (row.key, row.value, row.observed_at) == ("langgraph/memories/~/a%2Fb", item["value"], MARCH)
    assert read([item | {"value": {"text": None}}])[1][0].fault
    langmems = {"kind": "Memory", "content": {"content": "Prefers dark mode"}}
    assert said([item | {"value": langmems}]) == [("alice", "Prefers dark mode", None)]
    person_first = [{"prefix": "alice.memories", "key": "1", "value": {"text": "Likes tea"}}]
    assert fault(person_first).option == "segment"
    assert said(person_first, segment=1) == [("alice", "Likes tea", None)]

    def items(*prefixes):
        return [{"prefix": each, "key": "1", "value": {"text": "Likes tea"}} for each in prefixes]

    for doubtful in (items("dora.smalltalk", "emil.smalltalk"), items("u_1.cooking"), items("team.platform")):
        assert fault(doubtful).option == "segment"
    assert "Choose part 2" in fault(items("memories.dora"), segment=1).message
    assert [subject for subject, *_ in said(items("food.zoe"), segment=2)] == ["zoe"]
    _format, rows = read(items("recipes.zoe", "food.zoe", "food.u_1", "team.platform"))
    assert [row.fault and row.fault.code for row in rows] == [None, None, None, "wrong_namespace"]


def test_zep():
    edge = {"uuid": "e1", "fact": "Likes tea", "valid_at": "2025-03-25T00:00:00Z", "user_uuid": "u-1"}
    edges = {"edges": [edge, edge | {"invalid_at": "2025-04-01T00:00:00Z"}], "nodes": [{"name": "tea"}]}
    assert said(edges, Mapping(subject="alice")) == [("alice", "Likes tea", MARCH), "out_of_use"]
    assert said(edges, Mapping(columns={"subject": "user_uuid"}))[0][0] == "u-1"


def test_letta(tmp_path):
    alice, both = Mapping(subject="alice"), [("alice", "Likes tea", None), ("alice", "Name: Alice", None)]
    blocks = [
        {"label": "persona", "value": "I am Sam", "limit": 5000},
        {"label": "human", "value": "About them:\n- Likes tea\n\nName: Alice", "limit": 5000},
    ]
    long_talk = [{"role": "user", "content": "Hello " * 100}] * 4000
    assert said({"agents": [{"messages": long_talk}], "blocks": blocks}, alice) == both
    passage = {"id": "passage-1", "text": "Likes tea", "created_at": "2025-03-25", "embedding": [0.1]}
    assert said([passage, passage | {"is_deleted": True}], alice) == [
        ("alice", "Likes tea", MARCH),
        "out_of_use",
    ]
    for name, content in {
        "system/human.md": "---\ndescription: Who they are\n---\n# Them\n- Likes\n  tea\n",
        "system/persona.md": "I am Sam",
        "system/zz.md": "**Name:** Alice",
        ".git/notes.md": "Not a memory",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert said(archives.packed(tmp_path), alice) == both


def test_lists_copied_from_an_assistants_settings():
    def lines(content):
        format, rows = read(content, Mapping(subject="alice"))
        assert format == Format.LIST
        return [(row.text, row.observed_at) for row in rows]

    tea, jazz = "Likes tea, not coffee.", "Plays jazz, mostly on Sundays."
    for undated in (
        f"Saved memories\n87% full\nChatGPT tries to remember most things.\n\n{tea}\n\n{jazz}\n\nDelete all",
        f"**Work context**\n\n{tea}\n\nTop of mind\n{jazz}",
        f"Here is all that I know:\n• {tea}\n• {jazz}",
    ):
        assert lines(undated) == [(tea, None), (jazz, None)]
    for dated in (
        f"1. [2025-03-25]. {tea}\n2. {jazz}",
        f"\x1b[32m- [2025-03-25] {tea}\x1b[0m\n- {jazz}",
        f"```\n[2025-03-25] - {tea}\n[unknown] - {jazz}\n```",
    ):
        assert lines(dated) == [(tea, MARCH), (jazz, None)]


def test_a_wrapper_too_large_to_hold_still_says_whose_its_items_are(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 300)
    texts = [f"Owns {number} bicycles, ☃ " + "a" * (number % 40) + "." for number in range(200)]
    for indent in (None, 1):
        content = json.dumps(
            {"memories": [{"text": text} for text in texts], "user_id": "alice"}, indent=indent
        )
        assert said(content) == [("alice", text, None) for text in texts]


@pytest.mark.parametrize("format", ["csv", "jsonl", "json"])
def test_memory_does_not_grow_with_the_file(format, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 10_000)
    monkeypatch.setattr(parsing, "PAGE_ROWS", 20)
    item = json.dumps({"subject": "alice", "text": "Likes tea " * 500})
    content = {
        "csv": "subject,text\n" + f"alice,{'Likes tea ' * 500}\n" * 1000,
        "jsonl": f"{item}\n" * 1000,
        "json": '{"results": [' + ",".join([item] * 1000) + "]}",
    }[format].encode()
    tracemalloc.start()
    try:
        with parsing.parsed(io.BytesIO(content)) as parsed:
            assert sum(map(len, parsed.pages())) == 1000
        assert tracemalloc.get_traced_memory()[1] < len(content) / 3
    finally:
        tracemalloc.stop()


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(SAME)), st.integers(0, 10_000), st.integers(0, 4), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name, position, removed, added):
    content = SAME[name] if isinstance(SAME[name], bytes | str) else json.dumps(SAME[name])
    content = content.encode() if isinstance(content, str) else content
    position %= len(content)
    try:
        rows = read(content[:position] + added + content[position + removed :])[1]
    except Unreadable as refused:
        assert refused.message  # noqa: PT017
    else:
        assert all(row.fault or (row.subject and row.text) for row in rows)


def test_a_spool_reads_back_from_any_position():
    data = bytes(range(256)) * 100
    with spool() as file:
        file.write(data[:7])
        file.flush()
        file.write(data[7:])
        for position in (20_001, 0, 15, 16_384):
            file.seek(position)
            assert file.read(50) == data[position : position + 50]
