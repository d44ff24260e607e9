from memories.lifecycle.likeness import Wording

SAME = [
    ("Has a beagle called Biscuit", "Her beagle's name is Biscuit"),
    ("Has a beagle called Biscuit", "Has a beagle called Biscuit and walks him daily near her flat"),
    ("I live in Lisbon.", "Lives in Lisbon"),
    ("Hat einen Beagle namens Biscuit", "Hat einen Beagle, der Biscuit heißt"),
    ("Tiene un perro llamado Biscuit", "Tiene un perro que se llama Biscuit"),
    ("Есть бигль по имени Бисквит", "Есть бигль по кличке Бисквит"),
    ("ビスケットという名前のビーグルを飼っている", "ビスケットというビーグルを飼っています"),
]
DIFFERENT = [
    ("Has a beagle called Biscuit", "Has a cat called Mochi"),
    ("Likes green tea", "Likes black tea"),
    ("Likes green tea", "Does not like green tea"),
    ("Locker 4 is free", "Locker 5 is free"),
    ("Wohnt in Berlin", "Wohnt in Hamburg"),
    ("Живёт в Москве", "Живёт в Казани"),
    ("東京に住んでいる", "大阪に住んでいる"),
]


def test_a_rewording_is_told_from_another_fact_by_its_text_or_by_a_fingerprint(acme):
    def judged(earlier, later):
        first, second = (Wording.of(text).with_meaning() for text in (earlier, later))
        return {second.repeats(first), second.repeats(Wording.from_fingerprint(first.fingerprint(acme.id)))}

    assert [pair for pair in SAME if judged(*pair) != {True}] == []
    assert [pair for pair in DIFFERENT if judged(*pair) != {False}] == []
