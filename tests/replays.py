"""The mark `@pytest.mark.replays(KIND, ...)` names the kinds of journal entry whose replay a test checks.

A marked test fails unless it does replay them, and `test_replay.py` fails if a kind has no marked test.
Neither depends on which other tests run, or in which process.
"""

import ast
from pathlib import Path

import pytest

from governance import journal


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    claimed = {kind for mark in item.iter_markers("replays") for kind in mark.args}
    replayed = set()

    def watched(replay):
        def run(entry):
            replay(entry)
            replayed.add(entry.kind)

        return run

    with pytest.MonkeyPatch.context() as patch:
        for kind in claimed:
            patch.setitem(journal.REPLAYS, kind, watched(journal.REPLAYS[kind]))
        result = yield
    if missed := claimed - replayed:
        pytest.fail(f"The test is marked as replaying {sorted(missed)}, and did not.", pytrace=False)
    return result


def marked_kinds():
    """Read the marks from the files, since a run of part of the suite collects only some of them."""
    sources = (file.read_text() for file in Path(__file__).parent.rglob("test_*.py"))
    return {
        ast.literal_eval(kind)
        for source in sources
        if "mark.replays" in source
        for test in ast.parse(source).body
        if isinstance(test, ast.FunctionDef) and test.name.startswith("test_")
        for mark in test.decorator_list
        if isinstance(mark, ast.Call) and ast.unparse(mark.func) == "pytest.mark.replays"
        for kind in mark.args
    }
