"""The Merkle tree of RFC 6962, section 2.1.

Every hash that a proof needs is that of a span of leaves, and every such span is made of a few perfect
subtrees. Storage therefore only has to answer for those.
"""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

HASH_BYTES = 32


class Subtree(NamedTuple):
    """The perfect subtree of 2**level leaves that is the `number`th of its level."""

    level: int
    number: int

    @property
    def leaves(self) -> range:
        return range(self.number << self.level, (self.number + 1) << self.level)


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Frontier:
    """A tree's right edge: all that is needed to know its root, and to add to it."""

    def __init__(self, size: int = 0, hashes: Iterable[bytes] = ()) -> None:
        """`hashes` are those of `subtrees(range(size))`."""
        self.size = size
        self._hashes = list(hashes)

    def append(self, leaf: bytes) -> dict[Subtree, bytes]:
        """Add a leaf's hash, and return the inner nodes that it completes."""
        completed, level, latest = {}, 0, leaf
        while self.size >> level & 1:
            level += 1
            latest = node_hash(self._hashes.pop(), latest)
            completed[Subtree(level, self.size >> level)] = latest
        self._hashes.append(latest)
        self.size += 1
        return completed

    @property
    def root(self) -> bytes:
        return _fold(self._hashes)


def root_of(leaves: Iterable[bytes]) -> bytes:
    tree = Frontier()
    for leaf in leaves:
        tree.append(leaf)
    return tree.root


def subtrees(span: range) -> list[Subtree]:
    """Return the perfect subtrees of a span that is a node of some tree, from left to right."""
    found, start = [], span.start
    while start < span.stop:
        level = (span.stop - start).bit_length() - 1
        found.append(Subtree(level, start >> level))
        start += 1 << level
    return found


def span_hash(span: range, known: Mapping[Subtree, bytes]) -> bytes:
    return _fold([known[each] for each in subtrees(span)])


def inclusion_spans(index: int, size: int) -> list[range]:
    """Return the spans whose hashes are a leaf's audit path, from the leaf upwards."""
    path, span = [], range(size)
    while span.stop - span.start > 1:
        left, right = _split(span)
        span, sibling = (left, right) if index in left else (right, left)
        path.append(sibling)
    return path[::-1]


def consistency_spans(old_size: int, size: int) -> list[range]:
    """Return the spans whose hashes prove that a tree extends its first `old_size` leaves."""
    if not 0 < old_size < size:
        return []
    path, span = [], range(size)
    while span.stop != old_size:
        left, right = _split(span)
        span, sibling = (left, right) if old_size <= left.stop else (right, left)
        path.append(sibling)
    # A span from the first leaf is the old tree itself, whose root the verifier has.
    return ([span] if span.start else []) + path[::-1]


def proves_inclusion(leaf: bytes, index: int, size: int, path: Sequence[bytes], root: bytes) -> bool:
    spans = inclusion_spans(index, size)
    if not 0 <= index < size or len(path) != len(spans):
        return False
    for span, sibling in zip(spans, path, strict=True):
        leaf = node_hash(sibling, leaf) if span.stop <= index else node_hash(leaf, sibling)
    return leaf == root


def proves_consistency(old_size: int, old_root: bytes, size: int, root: bytes, path: Sequence[bytes]) -> bool:
    spans = consistency_spans(old_size, size)
    if not 0 <= old_size <= size or len(path) != len(spans):
        return False
    if not spans:
        return old_root == (root if old_size == size else _fold([]))
    steps = list(zip(spans, path, strict=True))
    old = new = steps.pop(0)[1] if spans[0].stop == old_size else old_root
    for span, sibling in steps:
        if span.stop <= old_size:
            old, new = node_hash(sibling, old), node_hash(sibling, new)
        else:
            new = node_hash(new, sibling)
    return (old, new) == (old_root, root)


def _split(span: range) -> tuple[range, range]:
    middle = span.start + (1 << (span.stop - span.start - 1).bit_length() - 1)
    return range(span.start, middle), range(middle, span.stop)


def _fold(hashes: Sequence[bytes]) -> bytes:
    if not hashes:
        return sha256().digest()
    root = hashes[-1]
    for left in reversed(hashes[:-1]):
        root = node_hash(left, root)
    return root
