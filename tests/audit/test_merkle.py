from hashlib import sha256

from audit import merkle

DATA = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657", "606162636465666768696a6b6c6d6e6f"]
LEAVES = [merkle.leaf_hash(bytes([number])) for number in range(34)]


def mth(leaves):
    """The specification's recursive definitions, which the module does not use."""
    if len(leaves) == 1:
        return leaves[0]
    k = split(leaves)
    return sha256(b"\x01" + mth(leaves[:k]) + mth(leaves[k:])).digest()


def split(leaves):
    return max(2**power for power in range(20) if 2**power < len(leaves))


def path(m, leaves):
    if len(leaves) == 1:
        return []
    k = split(leaves)
    return [*path(m, leaves[:k]), mth(leaves[k:])] if m < k else [*path(m - k, leaves[k:]), mth(leaves[:k])]


def subproof(m, leaves, whole=True):
    if m == len(leaves):
        return [] if whole else [mth(leaves)]
    k = split(leaves)
    if m <= k:
        return [*subproof(m, leaves[:k], whole), mth(leaves[k:])]
    return [*subproof(m - k, leaves[k:], False), mth(leaves[:k])]


def stored():
    tree, known = merkle.Frontier(), {}
    for index, leaf in enumerate(LEAVES):
        known |= {merkle.Subtree(0, index): leaf} | tree.append(leaf)
    return known


def spoiled(hashes):
    yield [*hashes, LEAVES[0]]
    for position in range(len(hashes)):
        yield hashes[:position] + hashes[position + 1 :]
        yield [*hashes[:position], bytes(32), *hashes[position + 1 :]]


def test_roots_match_the_published_vectors():
    leaves = [merkle.leaf_hash(bytes.fromhex(each)) for each in DATA]
    assert (
        merkle.root_of(leaves[:3]).hex() == "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77"
    )
    assert merkle.root_of(leaves).hex() == "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328"
    assert merkle.root_of([]) == sha256().digest()


def test_every_audit_path_is_the_specifications_and_no_other_is_accepted():
    known = stored()
    for size in range(1, len(LEAVES) + 1):
        root = mth(LEAVES[:size])
        for index, leaf in enumerate(LEAVES[:size]):
            hashes = [merkle.span_hash(span, known) for span in merkle.inclusion_spans(index, size)]
            assert hashes == path(index, LEAVES[:size])
            assert merkle.proves_inclusion(leaf, index, size, hashes, root)
            assert not any(merkle.proves_inclusion(leaf, index, size, bad, root) for bad in spoiled(hashes))
            assert not any(merkle.proves_inclusion(leaf, index + by, size, hashes, root) for by in (-1, 1))


def test_every_consistency_proof_is_the_specifications_and_no_other_is_accepted():
    known = stored()
    for size in range(1, len(LEAVES) + 1):
        root = mth(LEAVES[:size])
        for old in range(1, size + 1):
            old_root = mth(LEAVES[:old])
            hashes = [merkle.span_hash(span, known) for span in merkle.consistency_spans(old, size)]
            assert hashes == subproof(old, LEAVES[:size])
            assert merkle.proves_consistency(old, old_root, size, root, hashes)
            assert not merkle.proves_consistency(old, bytes(32), size, root, hashes)
            assert not merkle.proves_consistency(old, old_root, size, bytes(32), hashes)
            assert not any(
                merkle.proves_consistency(old, old_root, size, root, bad) for bad in spoiled(hashes)
            )
    assert not merkle.proves_consistency(3, mth(LEAVES[:3]), 2, mth(LEAVES[:3]), [])
