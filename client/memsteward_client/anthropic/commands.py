"""The tool's six commands. Their input comes straight from a model, so all of it is checked."""

from typing import Any, TypeVar

from anthropic.lib.tools import ToolError

from memsteward_client.anthropic.files import File, Files
from memsteward_client.errors import MemstewardError
from memsteward_client.plans import Plan

T = TypeVar("T")

ROOT = "/memories"
MAX_PATH = 256


def execute(files: Files, command: Any) -> Plan[str]:
    name = getattr(command, "command", None)
    if not isinstance(name, str) or name not in _COMMANDS:
        raise ToolError(f"The commands are: {', '.join(_COMMANDS)}.")
    try:
        return (yield from _COMMANDS[name](files, command)).strip()
    except MemstewardError as error:
        raise ToolError(f"That did not go through. {error.detail}") from error


def view(files: Files, command: Any) -> Plan[str]:
    path = _path(command)
    found = yield from files.under(path)
    if path in found:
        lines = _lines(found[path].text)
        first, last = _range(getattr(command, "view_range", None), len(lines))
        numbered = (f"{number:>6}\t{lines[number - 1]}" for number in range(first, last + 1))
        return "\n".join([f"{path}, with line numbers:", *numbered])
    if not found and path != ROOT:
        raise _missing(path)
    listed = (f"{len(file.text.encode())}B\t{name}" for name, file in sorted(found.items()))
    return "\n".join([f"The files in {path}:", *listed]) if found else f"{path} is empty."


def create(files: Files, command: Any) -> Plan[str]:
    path, text = _path(command), _field(command, "file_text", str)
    found = yield from files.under(path)
    if path == ROOT or (found and path not in found):
        raise ToolError(f"{path} is a folder.")
    remark = yield from files.write(path, text, found.get(path))
    return f"Wrote {path}. {remark}"


def str_replace(files: Files, command: Any) -> Plan[str]:
    path, old = _path(command), _field(command, "old_str", str)
    new = "" if getattr(command, "new_str", None) is None else _field(command, "new_str", str)
    file = yield from _file(files, path)
    if (count := file.text.count(old) if old else 0) != 1:
        raise ToolError(f"old_str has to occur exactly once in {path}, and it occurs {count} times.")
    remark = yield from files.write(path, file.text.replace(old, new), file)
    return f"Edited {path}. {remark}"


def insert(files: Files, command: Any) -> Plan[str]:
    path, after, text = (
        _path(command),
        _field(command, "insert_line", int),
        _field(command, "insert_text", str),
    )
    file = yield from _file(files, path)
    lines = _lines(file.text)
    if not 0 <= after <= len(lines):
        raise ToolError(f"insert_line has to be from 0 to {len(lines)}.")
    edited = [*lines[:after], text.removesuffix("\n"), *lines[after:]]
    remark = yield from files.write(path, "\n".join(edited) + "\n", file)
    return f"Edited {path}. {remark}"


def delete(files: Files, command: Any) -> Plan[str]:
    path = _path(command)
    if path == ROOT:
        raise ToolError(f"{ROOT} itself cannot be deleted.")
    if not (yield from files.remove(path)):
        raise _missing(path)
    return f"Deleted {path}."


def rename(files: Files, command: Any) -> Plan[str]:
    old, new = _path(command, "old_path"), _path(command, "new_path")
    if ROOT in {old, new} or f"{new}/".startswith(f"{old}/"):
        raise ToolError(f"{old} cannot be moved to {new}.")
    found, remarks = (yield from files.under(old)), []
    if not found:
        raise _missing(old)
    if (yield from files.under(new)):
        raise ToolError(f"{new} exists already.")
    for path, file in found.items():
        remarks.append((yield from files.move(path, file, new + path.removeprefix(old))))
    return " ".join([f"Moved {old} to {new}.", *filter(None, dict.fromkeys(remarks))])


_COMMANDS = {each.__name__: each for each in (view, create, str_replace, insert, delete, rename)}


def _file(files: Files, path: str) -> Plan[File]:
    found = yield from files.under(path)
    if path not in found:
        raise ToolError(f"{path} is a folder.") if found else _missing(path)
    return found[path]


def _field(command: Any, name: str, kind: type[T]) -> T:
    value = getattr(command, name, None)
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ToolError(f"{name} has to be {'a whole number' if kind is int else 'text'}.")
    return value


def _path(command: Any, name: str = "path") -> str:
    given = _field(command, name, str).strip()
    parts = [part.strip() for part in given.split("/") if part.strip() not in {"", "."}]
    path = "/" + "/".join(parts)
    if not f"{path}/".startswith(f"{ROOT}/") or ".." in parts or "\\" in path or not path.isprintable():
        raise ToolError(f"{name} has to be inside {ROOT}, without .. or backslashes.")
    if len(path) >= MAX_PATH:
        raise ToolError(f"{name} has to be shorter than {MAX_PATH} characters.")
    return path


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _range(asked: Any, count: int) -> tuple[int, int]:
    match asked:
        case None:
            return 1, count
        case [int(first), int(last)] if first >= 1 and (last == -1 or last >= first):
            return first, count if last == -1 else min(last, count)
    raise ToolError("view_range has to be two line numbers, from 1. The second can be -1, for the end.")


def _missing(path: str) -> ToolError:
    return ToolError(f"There is nothing at {path}.")
