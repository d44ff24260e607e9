import pytest

from memories.language import embedding
from tests.world import ok, work

NOTES = " ".join(
    f"On visit {number} we went through the invoice and the delivery slots." for number in range(20)
)
OTHERS = ["Prefers window seats", "Works as a carpenter", "Plays chess on Sundays"]


@pytest.fixture(autouse=True)
def others(acme):
    for text in OTHERS:
        acme.agent.remember(text)


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("Hat einen Hund namens Bello", ["Wie heißt mein Haustier?", "What is my dog called?"]),
        ("我养了一只猫", ["我的猫叫什么名字"]),
        ("Живёт в Москве", ["Москва", "Где я живу?"]),
        ("Μένει στην Αθήνα", ["ΑΘΗΝΑ"]),
        (f"{NOTES} Her beagle is called Biscuit.", ["beagle", "Does she have a dog?"]),
        ("Has a beagle called Biscuit", [f"{NOTES} What is my dog's name?"]),
    ],
    ids=["de", "zh", "ru", "el", "long memory", "long query"],
)
def test_a_memory_is_found_in_any_language_and_at_any_length(acme, text, queries):
    acme.agent.remember(text)
    assert [acme.agent.recalled(query)[0] for query in queries] == [text] * len(queries)


def test_asking_what_is_known_gives_the_persons_main_memories_and_no_one_elses(acme):
    acme.agent.remember("Went to the cinema yesterday")
    acme.agent.remember("Keeps bees", "bob")
    acme.share("Refunds take five days")
    for query in ("What do you know about me?", "Was weißt du über mich?", "你还记得我什么？"):
        *main, last = acme.agent.recalled(query)
        assert (sorted(main), last) == (sorted(OTHERS), "Went to the cinema yesterday")
    assert acme.agent.recalled("What do you know about volcanoes?") == []


def test_after_a_change_of_model_what_was_forgotten_stays_out_and_the_rest_is_embedded_again(acme, settings):
    default, settings.EMBEDDING_MODEL = settings.EMBEDDING_MODEL, "Xenova/all-MiniLM-L6-v2"
    assert embedding.load(download=True)
    acme.agent.remember("Lives in Lisbon")
    memory_id = acme.agent.remember("Has a beagle called Biscuit")
    ok(acme.agent.delete(f"/memories/{memory_id}", block_relearning="true"))

    settings.EMBEDDING_MODEL = default
    for _before_and_after_the_job in range(2):
        assert acme.agent.write("Her beagle's name is Biscuit").json()["outcome"] == "rejected"
        work()
    assert acme.agent.recalled("In welcher Stadt wohne ich?")[0] == "Lives in Lisbon"
