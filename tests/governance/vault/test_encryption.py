import os
import uuid

import pytest
from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.models import Subject
from governance.vault import keys
from governance.vault.cipher import Cipher, Unreadable, key_id_of
from governance.vault.models import Key
from memories.models import Version

KEY_ID = uuid.uuid4()
CIPHER = Cipher(KEY_ID, os.urandom(32))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.binary(), st.integers(min_value=0))
def test_a_ciphertext_opens_only_unchanged_and_in_its_place(plain, position):
    stored = CIPHER.encrypt(plain, b"here")
    assert (CIPHER.decrypt(stored, b"here"), key_id_of(stored)) == (plain, KEY_ID)
    damaged = bytearray(stored)
    damaged[position % len(stored)] ^= 1
    for data, place in ((bytes(damaged), b"here"), (stored, b"there"), (stored[:20], b"here")):
        with pytest.raises(Unreadable):
            CIPHER.decrypt(data, place)


def test_digests_depend_on_the_key_and_on_where_the_parts_divide():
    other = Cipher(KEY_ID, os.urandom(32))
    assert len({CIPHER.digest("ab", "c"), CIPHER.digest("a", "bc"), other.digest("ab", "c")}) == 3


def test_content_copied_to_another_row_does_not_open(acme):
    first, second = acme.agent.remember("Lives in Lisbon"), acme.agent.remember("Likes trains")
    with acme.entered(), connection.cursor() as cursor:
        cursor.execute(
            "UPDATE memories_version SET content = "
            "(SELECT content FROM memories_version WHERE memory_id = %s)",
            [first],
        )
        assert Version.objects.get(memory_id=first).content.text == "Lives in Lisbon"
        with pytest.raises(Unreadable):
            _ = Version.objects.get(memory_id=second).content


def test_plain_values_cannot_reach_an_encrypted_column(acme):
    for attempt in (
        lambda: Subject.objects.update(external_id="x"),
        lambda: list(Subject.objects.filter(external_id="x")),
    ):
        with pytest.raises(TypeError, match="encrypted"), acme.entered():
            attempt()


def test_without_a_persons_key_only_their_content_is_lost(acme):
    alices, bobs = acme.agent.remember("Lives in Lisbon"), acme.agent.remember("Lives in Lisbon", "bob")
    with acme.entered():
        lost, kept = (Version.objects.get(memory_id=memory_id) for memory_id in (alices, bobs))
    Key.objects.filter(id=lost.owner_id).delete()
    keys.cipher.cache_clear()

    assert kept.content.text == "Lives in Lisbon"
    assert bytes(kept.digest) != bytes(lost.digest)
    with pytest.raises(keys.KeyMissing):
        _ = lost.content
