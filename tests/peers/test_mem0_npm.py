"""Mem0's client for TypeScript, run by Node against a live site."""

import json
import os
import shutil
import subprocess

import pytest

from memsteward.operations.local import conda_forge
from tests.world import SECRET, work

pytestmark = pytest.mark.slow

PACKAGE = "mem0ai@3.3.1"
START = """
import assert from "node:assert/strict";
import MemoryClient, { MemoryNotFoundError, ValidationError } from "mem0ai";

const memory = new MemoryClient(%s);
const filters = { user_id: "alice" };
const texts = async () => (await memory.getAll({ filters })).results.map((each) => each.memory).sort();
const add = async (content, more) =>
  (await memory.add([{ role: "user", content }], { userId: "alice", infer: false, ...more })).results[0].id;
"""


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """Return a function that runs a module beside the package, and gives what it printed."""
    folder, path = tmp_path_factory.mktemp("npm"), os.environ["PATH"]
    if not (shutil.which("node") and shutil.which("npm")):
        path = f"{conda_forge.bin_folder('nodejs')}{os.pathsep}{path}"
    # Unlike the one for Python, this client heeds the word only in lower case.
    environment = os.environ | {"PATH": path, "MEM0_TELEMETRY": "false"}

    def run(*command, code=None):
        done = subprocess.run(
            command, input=code, cwd=folder, env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    (folder / "package.json").write_text("{}")
    # Its peer dependencies are for Mem0's library, and the client needs none of them.
    options = "--legacy-peer-deps --ignore-scripts --no-audit --no-fund --no-update-notifier"
    run("npm", "install", *options.split(), PACKAGE)
    return lambda code: run("node", "--input-type=module", code=code)


@pytest.fixture
def script(acme, site, node):
    def run(code, key=acme.agent.key):
        return node(START % json.dumps({"apiKey": key, "host": f"{site}/compat/mem0"}) + code)

    return run


def test_the_snippet(node, snippet):
    assert node(snippet("mem0_client.ts")) == "Lives in Lisbon\n"


def test_a_memory_from_add_to_delete(acme, script):
    script("""
        const id = await add("Is 45 years old", { runId: "r1", metadata: { shopId: 7 } });
        await memory.update(id, { text: "Is 46 years old" });
        await memory.feedback({ memoryId: id, feedback: "POSITIVE", feedbackReason: "It helped" });
        const { userId, runId, metadata, feedbackReason } = await memory.get(id);
        assert.deepEqual([userId, runId, metadata], ["alice", "r1", { shopId: 7 }]);
        assert.equal(feedbackReason, "It helped");
        assert.deepEqual((await memory.history(id)).map((each) => each.event), ["ADD", "UPDATE"]);

        const options = { filters, topK: 1000, latestOnly: false, keywordSearch: false, source: "CLI" };
        assert.equal((await memory.search("How old?", options)).results[0].memory, "Is 46 years old");
        assert.deepEqual((await memory.search("How old?", { filters: { user_id: "bob" } })).results, []);
        await memory.delete(id, { deleteLinked: false });
        await assert.rejects(memory.get(id), MemoryNotFoundError);

        const [tea, oboe] = [await add("Likes tea"), await add("Plays the oboe")];
        assert.equal((await memory.getAll({ filters, page: 2, pageSize: 1 })).results.length, 1);
        await memory.batchUpdate([{ memoryId: tea, text: "Likes green tea" }]);
        await memory.batchDelete([oboe]);
        assert.deepEqual(await texts(), ["Likes green tea"]);
        await add("Keeps bees", { userId: "bob" });
        await memory.deleteAll({ userId: "alice" });
        assert.deepEqual(await texts(), []);
    """)
    assert acme.agent.recalled("bees", "bob") == ["Keeps bees"]


def test_it_learns_from_a_conversation_and_erases_the_person(acme, script):
    script("""
        const image = { type: "image_url", image_url: { url: "https://files.example/tram.jpg" } };
        const messages = [
          { role: "user", content: image },
          { role: "user", content: [{ type: "text", text: "I live in Lisbon." }] },
          { role: "assistant", content: "Noted!", refusal: null, annotations: [] },
        ];
        assert.equal((await memory.add(messages, { userId: "alice" })).status, "PENDING");
    """)
    work()
    assert "Lisbon" in script("console.log(await texts());")
    erasing = """
        const isKnown = async () => (await memory.users()).results.some((each) => each.name === "alice");
        assert.equal(await isKnown(), true);
        await memory.deleteUsers({ userId: "alice" });
        assert.equal(await isKnown(), false);
    """
    script(erasing, acme.key(permissions=["subjects:list", "subjects:erase"]).key)
    work()
    assert len(acme.compliance.results("/privacy-requests", status="completed")) == 1


def test_a_refusal_is_thrown_with_its_cause(script):
    script(f"""
        const saying = (words) => (error) => error instanceof ValidationError && words.test(error.message);
        await assert.rejects(add("My key is {SECRET}"), saying(/secret/));
        await assert.rejects(memory.search("tea", {{ filters: {{ userId: "alice" }} }}), saying(/user_id/));
        await assert.rejects(memory.search("tea", {{ filters, rerank: true }}), saying(/rerank/));
    """)
