from tests.world import ok


def opened(api, *said, subject="alice", **fields):
    """Open a session and return its path. A turn is the person's words, or all of its fields."""
    path = f"/sessions/{ok(api.post('/sessions', {'subject': subject, **fields}))['id']}"
    if said:
        say(api, path, *said)
    return path


def say(api, path, *said):
    turns = [{"role": "user", "content": each} if isinstance(each, str) else each for each in said]
    ok(api.post(f"{path}/turns/batch", {"turns": turns}))


def said_in(api, path, **query):
    return [turn["content"] for turn in ok(api.get(f"{path}/history", **query))["turns"]]


def set_value(api, path, name, value):
    return api.request("PUT", f"{path}/values", {"name": name, "value": value})
