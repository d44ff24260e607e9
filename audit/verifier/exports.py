"""Checks an export in one pass, in flat memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from audit import merkle, records
from audit.checkpoints import Checkpoint
from audit.notes import Unverified, Verifier
from audit.verifier.faults import Broken, Fault
from audit.verifier.lines import EXPORT, End, Entry, Header, Line, Manifest, Retention, Signed
from audit.verifier.restarts import Restart, Restarts
from audit.verifier.walk import Walk, check_hash


@dataclass
class Summary:
    header: Header
    events: int = 0
    dropped: int = 0
    checkpoints: list[Checkpoint] = field(default_factory=list)  # the last of each origin
    restarts: list[Restart] = field(default_factory=list)


def check(lines: Iterable[Line], key: Verifier, older: Sequence[Checkpoint] = ()) -> Summary:
    """Raise `Broken` at the first bad entry, and `Unverified` if the file as a whole cannot be trusted."""
    rest = iter(lines)
    header = next(rest, None)
    if not isinstance(header, Header):
        raise Unverified("The export’s first line, its header, is missing.")
    if header.key != str(key):
        raise Unverified(
            "The export names another key than the one given. Is yours another organisation's key?"
        )
    summary, body = Summary(header), _Body(header, rest)
    (_check_whole if header.whole else _check_selection)(body, key, older, summary)
    body.check_end(key)
    return summary


class _Body:
    """The lines between the header and the end."""

    def __init__(self, header: Header, lines: Iterator[Line]) -> None:
        self._lines, self._manifest = lines, Manifest()
        self._manifest.add(header)
        self.end: End | None = None

    def __iter__(self) -> Iterator[Line]:
        last = "the header"
        for line in self._lines:
            if isinstance(line, End):
                self.end = line
                return
            self._manifest.add(line)
            yield line
            last = f"entry {line.index}" if isinstance(line, Entry) else last
        raise Unverified(f"The export has been cut short: it stops after {last}, without its last line.")

    def check_end(self, key: Verifier) -> None:
        if self.end is None or records.claims_of(key, EXPORT, self.end.statement) != self._manifest.claims:
            raise Unverified("Lines have been added, changed or removed since the export was signed.")
        if next(self._lines, None):
            raise Unverified("Something follows the export’s last line. Check one export at a time.")


def _check_whole(body: _Body, key: Verifier, older: Sequence[Checkpoint], summary: Summary) -> None:
    walk, restarts, excuses = None, Restarts(key), list[Retention]()
    awaited = {(each.origin, each.size): each for each in older}
    for line in body:
        if isinstance(line, Retention):
            excuses.append(line)
        elif isinstance(line, Signed):
            if walk is None:
                raise Broken(Fault.MISSING, Checkpoint.unchecked(line.checkpoint).origin, 0)
            walk.check(line)
        elif isinstance(line, Entry):
            if walk is None or walk.origin != line.origin:
                summary.checkpoints += [walk.finish()] if walk else []
                walk = Walk(key, line.origin, walk.signed if walk else None)
            while excuses:
                walk.excuse(excuses.pop())
            walk.take(line)
            restarts.note(line.event, opens=line.origin if line.index == 0 else None)
            summary.events += line.event is not None
            summary.dropped += line.event is None
            if awaited.pop((line.origin, walk.tree.size), None):
                _compare(older, Checkpoint(line.origin, walk.tree.size, walk.tree.root))
    summary.checkpoints += [walk.finish()] if walk else []
    summary.restarts = list(restarts.by_origin.values())
    for origin, size in awaited:
        reached = max((each.size for each in summary.checkpoints if each.origin == origin), default=0)
        raise Broken(Fault.CUT_SHORT, origin, reached, last=size - 1)
    restarts.check()


def _check_selection(body: _Body, key: Verifier, older: Sequence[Checkpoint], summary: Summary) -> None:
    signed: dict[str, Checkpoint] = {}
    for line in body:
        if isinstance(line, Signed):
            checkpoint = Checkpoint.open(line.checkpoint, key)
            signed[checkpoint.origin] = checkpoint
        elif isinstance(line, Entry):
            check_hash(line)
            tree = signed.get(line.origin)
            if not (
                tree
                and merkle.proves_inclusion(line.hash, line.index, tree.size, line.proof or [], tree.root)
            ):
                raise Broken(Fault.UNPROVEN, line.origin, line.index, line.event_id)
            summary.events += 1
    summary.checkpoints = list(signed.values())
    for each in older:
        if each.origin not in signed or signed[each.origin].size != each.size:
            raise Unverified(
                "A selection of events cannot be compared with another checkpoint than its own. "
                "Use an export of the whole log, or a consistency proof."
            )
        _compare(older, signed[each.origin])


def _compare(older: Sequence[Checkpoint], found: Checkpoint) -> None:
    if any((each.origin, each.size) == (found.origin, found.size) and each != found for each in older):
        raise Broken(Fault.FORKED, found.origin, 0, last=found.size - 1)
