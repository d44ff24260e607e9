"""Each store is filled by its own package, governed through a connection, and checked by that package."""

import uuid

import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore
from mem0 import Memory, MemoryClient
from pinecone import Pinecone
from qdrant_client import QdrantClient, models

from memsteward.operations.local import conda_forge
from memsteward.operations.local.postgres import cluster
from memsteward.operations.local.postgres.private_database import PrivateDatabase
from tests.outside import (
    by_tcp,
    connect,
    copied,
    errand_of,
    read_through,
    result_of,
    retry_all,
    sent,
    serving,
)
from tests.peers import stand_ins
from tests.peers.stand_ins import KEY
from tests.workflows.people.linking import alias
from tests.world import ok, work

pytestmark = pytest.mark.slow

MANY = 105  # more than a page of any store
# "ann" is the start of "anna", and would match "a_n" under LIKE.
ITEMS = [("ann", f"Owns stamp number {n}") for n in range(MANY)] + [
    ("anna", "Likes tea"),
    ("a_n", "Likes scones"),
]
VECTOR = [0.1, 0.2, 0.3]
NOWHERE = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}}


@pytest.fixture(autouse=True)
def _loopback_is_allowed(settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True


@pytest.fixture(scope="module")
def pgvector(tmp_path_factory):
    """The URL of a Postgres with pgvector, and a connection's settings for it."""
    home = tmp_path_factory.mktemp("pgvector")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEMSTEWARD_DATA_DIR", str(home))
        patch.setenv("MEMSTEWARD_POSTGRES", str(conda_forge.bin_folder("postgresql", 18, ["pgvector"])))
        with PrivateDatabase(home, durable=False).running() as urls:
            patch.undo()
            password = cluster.superuser_password(home / "postgres")
            url = f"postgresql://postgres:{password}@{urls.owner.partition('@')[2]}"
            with by_tcp(url) as login:
                yield url, login


def govern(acme, connection_id):
    """Test, scan and copy. Then ask for Ann's erasure, and return the request."""
    assert ok(acme.admin.post(f"/connections/{connection_id}/test"))["works"]
    counts = read_through(acme, connection_id)["counts"]
    assert (counts["items"], counts["people"]) == (len(ITEMS), 3)
    assert copied(acme, "a_n") == ["Likes scones"]
    return sent(acme, "erasure", "ann")


def imported(acme, connection_id):
    assert read_through(acme, connection_id, "import")["counts"] == {"items": 2, "stored": 2}
    (memory,) = acme.agent.results("/memories", subject="anna")
    assert memory["text"] == "Likes tea"
    return memory


def decide(acme, request_id, decision):
    ok(acme.compliance.post(f"/errands/{errand_of(acme, request_id)['id']}/decide", {"decision": decision}))
    work()


def test_a_langgraph_postgres_store(acme, pgvector):
    url, login = pgvector
    index = {"dims": 3, "embed": lambda texts: [VECTOR] * len(texts)}
    with PostgresStore.from_conn_string(url, index=index) as store:
        store.setup()
        for number, (person, text) in enumerate(ITEMS):
            store.put(("memories", person, *["work"][: number % 2]), str(number), {"content": text})
        store.put(("settings", "ann"), "theme", {"content": "dark"})
        connection_id = connect(acme, "langgraph", namespace="memories.{subject}", **login)

        request_id = govern(acme, connection_id)

        assert result_of(acme, request_id) == ("erased", MANY)
        assert "set to leave alone" in errand_of(acme, request_id)["sentence"]
        assert "set to leave alone" not in errand_of(acme, sent(acme, "access", "a_n"))["sentence"]
        assert sorted(store.list_namespaces(max_depth=2)) == [
            ("memories", "a_n"),
            ("memories", "anna"),
            ("settings", "ann"),
        ]
        assert store.conn.execute("SELECT count(*) FROM store_vectors").fetchone()["count"] == 3
        assert imported(acme, connection_id)["value"] == {"content": "Likes tea"}
        assert "the dot" in errand_of(acme, sent(acme, "erasure", "anna.work"))["problem"]


def test_a_langgraph_store_with_the_person_first(acme, pgvector):
    url, login = pgvector
    with PostgresStore.from_conn_string(url) as store, PostgresSaver.from_conn_string(url) as saver:
        store.setup()
        saver.setup()
        connection_id = connect(acme, "langgraph", **login)

        def trial(**body):
            return ok(acme.admin.post(f"/connections/{connection_id}/test", body))

        for label in ("smalltalk", "memories"):
            store.conn.execute("TRUNCATE store CASCADE")
            for person in ("dora", "emil", "finn"):
                store.put((person, label), "1", {"text": "Likes tea"})
            assert "set the namespace to {subject}." in trial()["message"].lower()
        run = read_through(acme, connection_id, "import")
        assert (run["status"], run["counts"]) == ("stopped", {})
        ok(alias(acme.agent, "dora", "dora@example.com"))
        request_id, topics = sent(acme, "erasure", "dora"), sent(acme, "erasure", "memories")
        assert [result_of(acme, each)[0] for each in (request_id, topics)] == ["unverified"] * 2
        ok(acme.compliance.post(f"/errands/{errand_of(acme, topics)['id']}/confirm", {"note": "A slip"}))

        store.put(("dora", "memories"), "2", {"text": "Has come back"})
        store.put(("team", "platform"), "1", {"text": "Deploys on Fridays"})
        store.put(("notes", "emil"), "1", {"text": "In the other order"})
        ok(acme.admin.patch(f"/connections/{connection_id}", {"settings": {"namespace": "{subject}"}}))
        assert "checkpoint tables" in trial()["warnings"][0]
        work()

        errand = errand_of(acme, request_id)
        assert (errand["result"], errand["found"], errand["newer"]) == ("erased", 1, 1)
        assert "checkpoint tables" in errand["sentence"]
        assert "were not asked" in errand["sentence"]
        assert [each.key for each in store.search(("dora",))] == ["2"]
        assert "another order" in errand_of(acme, sent(acme, "erasure", "emil"))["problem"]
        read_through(acme, connection_id, "import")
        assert not {"team", "notes"} & {each["subject"] for each in acme.agent.results("/subjects")}
        store.conn.execute("TRUNCATE store CASCADE")


def test_a_pgvector_table(acme, pgvector):
    url, login = pgvector
    with psycopg.connect(url, autocommit=True) as theirs:
        theirs.execute("CREATE EXTENSION IF NOT EXISTS vector")
        theirs.execute("CREATE TABLE facts (id serial, user_id varchar(20), text text, embedding vector(3))")
        theirs.cursor().executemany("INSERT INTO facts VALUES (DEFAULT, %s, %s, '[1,2,3]')", ITEMS)
        connection_id = connect(acme, "postgres", table="facts", **login)

        assert result_of(acme, govern(acme, connection_id)) == ("erased", MANY)

        assert theirs.execute("SELECT user_id FROM facts ORDER BY id").fetchall() == [("anna",), ("a_n",)]
        imported(acme, connection_id)


def test_a_qdrant_collection(acme):
    qdrant = stand_ins.Qdrant()
    qdrant.engine.create_collection("notes", models.VectorParams(size=3, distance="Cosine"))

    def add(items, start=0):
        payloads = [{"meta": {"user": person}, "text": text} for person, text in items]
        ids = list(range(start, start + len(items)))
        qdrant.engine.upsert("notes", models.Batch(ids=ids, vectors=[VECTOR] * len(ids), payloads=payloads))

    add(ITEMS)
    with serving(qdrant) as server:
        connection_id = connect(
            acme, "qdrant", url=server.url, api_key=KEY, collection="notes", subject_field="meta.user"
        )
        assert result_of(acme, govern(acme, connection_id)) == ("erased", MANY)
        add([(42, "As a number"), ("42", "As text")], start=1000)
        assert result_of(acme, sent(acme, "erasure", "42")) == ("erased", 2)
        add([(["bo"], "His own"), (["bo", "cy"], "Theirs")], start=2000)
        request_id = sent(acme, "erasure", "bo")
        assert result_of(acme, request_id) == ("needs_decision", 1)
        assert [each.id for each in qdrant.engine.retrieve("notes", [2000, 2001])] == [2001]
        decide(acme, request_id, "include")
        assert result_of(acme, request_id) == ("erased", 2)

        with pytest.warns(UserWarning, match="insecure"):
            client = QdrantClient(server.url, api_key=KEY, check_compatibility=False)
        assert [each.payload["text"] for each in client.scroll("notes")[0]] == ["Likes tea", "Likes scones"]
        imported(acme, connection_id)


@pytest.mark.parametrize("namespace", ["user-{subject}", "shared"])
def test_a_pinecone_index_is_looked_at_until_the_deletion_shows(acme, namespace):
    pinecone = stand_ins.Pinecone()
    with serving(pinecone) as server:
        index = Pinecone(api_key=KEY).Index(host=server.url)
        for person in ("ann", "anna", "a_n"):
            theirs = [
                (f"{n}", VECTOR, {"user_id": who, "text": text})
                for n, (who, text) in enumerate(ITEMS)
                if who == person
            ]
            index.upsert(vectors=theirs, namespace=namespace.format(subject=person))
        connection_id = connect(acme, "pinecone", url=server.url, api_key=KEY, namespace=namespace)

        request_id = govern(acme, connection_id)
        assert result_of(acme, request_id) == ("remaining", MANY)
        pinecone.settle()
        retry_all()
        assert result_of(acme, request_id) == ("erased", MANY)

        for person, count in (("ann", 0), ("anna", 1)):
            where = {"namespace": namespace.format(subject=person), "filter": {"user_id": {"$eq": person}}}
            assert len(index.fetch_by_metadata(**where).vectors) == count
        listed = index.list_namespaces_paginated().namespaces
        assert sum(len(index.list_paginated(namespace=each.name).vectors) for each in listed) == 2
        assert len({call.headers["X-Pinecone-Api-Version"] for call in server.calls}) == 1
        assert set(pinecone.dropped) == (set() if namespace == "shared" else {"user-ann"})
        assert "90 days" in errand_of(acme, request_id)["sentence"]
        imported(acme, connection_id)


@pytest.mark.parametrize("namespace", ["user-{subject}", "shared"])
def test_a_pinecone_index_of_documents(acme, namespace):
    pinecone = stand_ins.Pinecone(of_documents=True)
    with serving(pinecone) as server:
        documents = Pinecone(api_key=KEY).Index(host=server.url).documents
        for number, (person, text) in enumerate(ITEMS):
            document = {"_id": str(number), "user_id": person, "text": text, "embedding": VECTOR}
            documents.upsert(namespace=namespace.format(subject=person), documents=[document])
        connection_id = connect(acme, "pinecone", url=server.url, api_key=KEY, namespace=namespace)

        request_id = govern(acme, connection_id)
        pinecone.settle()
        retry_all()

        assert result_of(acme, request_id) == ("erased", MANY)
        for person, count in (("ann", 0), ("anna", 1)):
            where = {"namespace": namespace.format(subject=person), "filter": {"user_id": {"$eq": person}}}
            assert len(documents.fetch(**where).documents) == count


def test_the_mem0_platform_is_asked_as_its_own_client_asks(acme):
    with serving(platform := stand_ins.Mem0()) as server:
        client = MemoryClient(api_key=KEY, host=server.url)
        for person, text in ITEMS:
            client.add(text, user_id=person, agent_id="helper", metadata={"topic": "hobbies"}, infer=False)
        connection_id = connect(acme, "mem0", url=server.url, api_key=KEY)
        platform.profiles["ann"] = {"hobby": "stamps"}

        assert result_of(acme, govern(acme, connection_id)) == ("no_longer_listed", MANY + 1)

        ours = [(call.method, call.path, call.query, call.body) for call in server.calls]
        assert not platform.profiles
        platform.profiles["ann"] = {"hobby": "stamps"}
        client.get_profile("ann")
        client.delete_users(user_id="ann")
        client.delete_all(user_id="ann")
        everything = {"show_expired": True, "include_merged": True}
        assert (
            client.get_all(filters={"user_id": "ann"}, page=1, page_size=100, **everything)["results"] == []
        )
        for call in server.calls[-4:]:
            assert (call.method, call.path, call.query, call.body) in ours
        memory = imported(acme, connection_id)
        assert (memory["tags"], memory["metadata"]) == (["agent_id:helper"], {"topic": "hobbies"})

        for text, scope in [
            ("Said twice", {"user_id": "bo"}),
            ("Bo was told to rest", {"agent_id": "helper"}),
        ]:
            client.add(text, run_id="chat-1", infer=False, **scope)
        platform.memories[-2]["merged"] = True
        request_id = sent(acme, "erasure", "bo")
        assert (result_of(acme, request_id), len(platform.memories)) == (("needs_decision", 1), 4)
        decide(acme, request_id, "include")
        assert (result_of(acme, request_id), len(platform.memories)) == (("no_longer_listed", 2), 2)


def mem0_library(provider, tmp_path, **store):
    vector_store = {"provider": provider, "config": {"embedding_model_dims": 3, **store}}
    history = str(tmp_path / "history.db")
    memory = Memory.from_config(
        {"vector_store": vector_store, "llm": NOWHERE, "embedder": NOWHERE, "history_db_path": history}
    )
    memory.embedding_model.embed = lambda *_, **__: VECTOR
    for person, text in ITEMS:
        memory.add(text, user_id=person, infer=False)
    return memory


def check_mem0_library(acme, memory, connection_id):
    (first,) = memory.get_all(filters={"user_id": "ann"}, top_k=1)["results"]

    assert result_of(acme, govern(acme, connection_id)) == ("no_longer_listed", MANY)

    assert [len(memory.get_all(filters={"user_id": each})["results"]) for each in ("ann", "anna")] == [0, 1]
    assert memory.history(first["id"])[0]["new_memory"] == first["memory"], "so it may not be called erased"
    imported(acme, connection_id)

    memory.entity_store.insert(
        [VECTOR], payloads=[{"user_id": "anna", "data": "Darjeeling"}], ids=[first["id"]]
    )
    assert result_of(acme, sent(acme, "erasure", "anna")) == ("no_longer_listed", 2)
    assert memory.entity_store.get(first["id"]) is None

    from_typescript = {"userId": "a_n", "data": "Likes jam", "createdAt": "2025-01-01T00:00:00.000Z"}
    memory.vector_store.insert([VECTOR], payloads=[from_typescript], ids=[str(uuid.uuid4())])
    assert result_of(acme, sent(acme, "erasure", "a_n")) == ("no_longer_listed", 2)


def test_the_mem0_library_on_qdrant(acme, tmp_path):
    qdrant = stand_ins.Qdrant()
    memory = mem0_library("qdrant", tmp_path, client=qdrant.engine, path=str(tmp_path))
    with serving(qdrant) as server:
        check_mem0_library(acme, memory, connect(acme, "mem0_qdrant", url=server.url, api_key=KEY))


def test_the_mem0_library_on_pgvector(acme, pgvector, tmp_path):
    url, login = pgvector
    memory = mem0_library("pgvector", tmp_path, connection_string=url, hnsw=False)
    check_mem0_library(acme, memory, connect(acme, "mem0_pgvector", **login))
