"""Hosted services that cannot run here. Each is filled and read by its own client, which keeps it honest."""

import re
import uuid
from collections import defaultdict
from urllib.parse import unquote

from qdrant_client import QdrantClient, models

KEY = "made-up-key"


class Qdrant:
    """Its REST API in front of qdrant-client's local engine. The client's own models parse each request."""

    def __init__(self):
        self.engine = QdrantClient(":memory:")

    def __call__(self, call):
        collection, verb = re.fullmatch(r"/collections/(\w+)/points/(\w+)", call.path).groups()
        if call.headers["api-key"] != KEY:
            return 403
        if not self.engine.collection_exists(collection):
            return 404
        if verb == "delete":
            result = self.engine.delete(collection, models.FilterSelector(**call.body)).model_dump()
        else:
            asked = models.ScrollRequest(**call.body)
            points, offset = self.engine.scroll(collection, asked.filter, asked.limit, offset=asked.offset)
            result = models.ScrollResult(points=points, next_page_offset=offset).model_dump()
        return {"result": result, "status": "ok", "time": 0}


class Pinecone:
    """A serverless index's data plane. As there, a deletion shows only after a while: see `settle`."""

    def __init__(self, of_documents=False):
        self.namespaces, self._doomed, self.dropped = defaultdict(dict), [], []
        self.of_documents = of_documents

    def settle(self):
        for namespace, name in self._doomed:
            self.namespaces[namespace].pop(name, None)

    def __call__(self, call):
        if call.headers["Api-Key"] != KEY:
            return 401
        asked = {name: call.one(name) for name in call.query} | call.body
        namespace = asked.get("namespace") or "__default__"
        records = self.namespaces[namespace]
        matching = [
            name for name, each in records.items() if _matches(each.get("metadata", {}), asked.get("filter"))
        ]
        if call.method == "DELETE":
            self.dropped.append(unquote(call.path.removeprefix("/namespaces/")))
            return {}
        if self.of_documents != ("/documents/" in call.path) and call.path != "/namespaces":
            return 400
        if self.of_documents and call.path != "/namespaces":
            return self._documents(*map(unquote, call.path.split("/")[2::2]), call.body)
        match call.path:
            case "/vectors/upsert":
                records.update({each["id"]: each for each in asked["vectors"]})
                return {"upsertedCount": len(asked["vectors"])}
            case "/namespaces":
                filled = [name for name, each in self.namespaces.items() if each]
                names, more = _page(
                    [each for each in filled if each.startswith(asked.get("prefix", ""))], asked
                )
                return {"namespaces": [{"name": name} for name in names], **more}
            case "/vectors/list":
                names, more = _page(matching, asked)
                return {"vectors": [{"id": name} for name in names], "namespace": namespace, **more}
            case "/vectors/fetch":
                return {
                    "vectors": {name: records[name] for name in call.query["ids"]},
                    "namespace": namespace,
                }
            case "/vectors/fetch_by_metadata":
                names, more = _page(matching, asked)
                return {"vectors": {name: records[name] for name in names}, "namespace": namespace, **more}
            case "/vectors/delete" if asked.keys() & {"deleteAll", "filter", "ids"}:
                self._doomed += [(namespace, name) for name in asked.get("ids", matching)]
                return {} if records else 404
        return 400

    def _documents(self, namespace, verb, body):
        records = self.namespaces[namespace]
        matching = body.get("ids") or [
            name for name, each in records.items() if _matches(each, body.get("filter"))
        ]
        names, more = _page(matching, body | {"paginationToken": body.get("pagination_token", 0)})
        envelope = {"namespace": namespace, "usage": {"read_units": 1}, **more}
        match verb:
            case "upsert":
                records.update({each["_id"]: each for each in body["documents"]})
                return {"upserted_count": len(body["documents"])}
            case "list":
                return {"documents": [{"_id": name} for name in names], **envelope}
            case "fetch":
                return {"documents": {name: records[name] for name in names}, **envelope}
        self._doomed += [(namespace, name) for name in matching]
        return {}


def _matches(metadata, wanted):
    if wanted and "$or" in wanted:
        return any(_matches(metadata, each) for each in wanted["$or"])
    return all(metadata.get(name) == test["$eq"] for name, test in (wanted or {}).items())


def _page(names, asked):
    start = int(asked.get("paginationToken", 0))
    end = start + int(asked.get("limit", 100))
    return sorted(names)[start:end], {"pagination": {"next": str(end)}} if names[end:] else {}


class Mem0:
    """The hosted platform's calls for adding, listing and deleting by user."""

    def __init__(self):
        self.memories, self.profiles = [], {}

    def __call__(self, call):
        if call.headers["Authorization"] != f"Token {KEY}":
            return 401
        match call.method, call.path:
            case "GET", "/v1/ping/":
                return {"status": "ok", "org_id": "o", "project_id": "p", "user_email": "ada@example.com"}
            case "POST", "/v3/memories/add/":
                fields = {name: call.body.get(name) for name in ("user_id", "agent_id", "run_id", "metadata")}
                text, at = call.body["messages"][0]["content"], "2026-03-01T09:00:00-08:00"
                self.memories.append({"id": str(uuid.uuid4()), "memory": text, "created_at": at, **fields})
                return {"status": "SUCCEEDED", "results": []}
            case "POST", "/v3/memories/":
                ((field, wanted),) = call.body["filters"].items()
                theirs = [
                    each
                    for each in self.memories
                    if each[field]
                    and wanted in {"*", each[field]}
                    and (call.body.get("include_merged") or not each.get("merged"))
                ]
                size = int(call.one("page_size"))
                end = int(call.one("page")) * size
                more = "http://127.0.0.1:9/not-to-be-followed" if theirs[end:] else None
                return {
                    "count": len(theirs),
                    "next": more,
                    "previous": None,
                    "results": theirs[end - size : end],
                }
            case "DELETE", "/v1/memories/":
                self.memories = [each for each in self.memories if each["user_id"] != call.one("user_id")]
                return {"message": "Delete in progress"}
        match call.method, call.path.strip("/").split("/"):
            case "DELETE", ["v1", "memories", id]:
                self.memories = [each for each in self.memories if each["id"] != id]
                return {"message": "Deleted"}
            case "GET", ["v2", "entities", "user", name, "profile"] if name in self.profiles:
                return {"profile": self.profiles[name], "status": "succeeded"}
            case "DELETE", ["v2", "entities", "user", name] if self.profiles.pop(name, None):
                return {"message": "Deleted"}
        return 404
