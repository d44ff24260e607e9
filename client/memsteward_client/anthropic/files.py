"""One person's files. Each is a memory whose key is its path, and is admitted whole after every edit.

Models also keep notes on the task at hand in these files. What admission calls temporary becomes a value of
a session instead, and lies over the lasting file of that path for as long as that file stays as it was.
"""

import zlib
from dataclasses import dataclass
from typing import Any

from memsteward_client.calls import memories, sessions
from memsteward_client.errors import Forbidden, MemstewardError, Rejected
from memsteward_client.plans import Plan
from memsteward_client.types import Admission, Memory, SourceType

_WAITING = "It cannot be read until the person has agreed to it."
_SHORT_LIVED = (
    "It reads as notes on current work, or as a long document, so it is kept for this session only. "
    "Put lasting facts in short files of their own."
)


@dataclass(frozen=True)
class File:
    text: str
    memory: Memory | None  # the lasting one
    noted_in: str | None = None  # the session that holds `text`, if it is short-lived


@dataclass
class Files:
    subject: str | None
    session: str | None
    purpose: str | None
    source: SourceType

    def under(self, path: str) -> Plan[dict[str, File]]:
        """Return the file at the path, or those in the folder."""
        session_id, notes = yield from self._notes()
        found = yield from memories.keyed(self.subject, key=path, purpose=self.purpose).everything()
        if not found:
            found = yield from memories.keyed(
                self.subject, prefix=f"{path}/", purpose=self.purpose
            ).everything()
        lasting = {memory.key or "": memory for memory in found}
        files = {name: File(_text(memory), memory) for name, memory in lasting.items()}
        for name, note in notes.items():
            if _is_within(name, path) and note["over"] == _edition(lasting.get(name)):
                files[name] = File(note["text"], lasting.get(name), session_id)
        return files

    def write(self, path: str, text: str, before: File | None) -> Plan[str]:
        """Return what the model should know about how it is kept."""
        lasting = before.memory if before else None
        if not text.strip():
            if lasting:
                yield from memories.forget(lasting.id)
            yield from self._note(path, text, None)
            return ""
        try:
            admission = yield from memories.remember(
                self.subject, text, key=path, value=_form(text), source=self.source, purpose=self.purpose
            )
        except Rejected as refusal:
            if self.session is None or {reason.code for reason in refusal.reasons} != {"temporary"}:
                raise
            yield from self._note(path, text, lasting)
            return _SHORT_LIVED + (" After the session, this file is as it was before." if lasting else "")
        remark = _remark(admission)
        if before and before.noted_in:
            yield from sessions.remove_session_value(before.noted_in, path)
        return remark

    def move(self, path: str, file: File, new_path: str) -> Plan[str]:
        lasting, remark = file.memory, ""
        if lasting:
            admission = yield from memories.correct(lasting.id, key=new_path)
            lasting, remark = admission.memory, _remark(admission)
        if file.noted_in:
            yield from self._note(new_path, file.text, lasting)
            yield from sessions.remove_session_value(file.noted_in, path)
        return remark

    def remove(self, path: str) -> Plan[int]:
        """Also remove what waits for the person, which cannot be seen."""
        count = yield from memories.forget_keyed(self.subject, key=path, purpose=self.purpose)
        count += yield from memories.forget_keyed(self.subject, prefix=f"{path}/", purpose=self.purpose)
        session_id, notes = yield from self._notes()
        for name in (name for name in notes if _is_within(name, path)):
            yield from sessions.remove_session_value(session_id, name)
            count += 1
        return count

    def _notes(self) -> Plan[tuple[str, dict[str, Any]]]:
        try:
            session = (yield from sessions.find_session(self.subject, self.session)) if self.session else None
        except Forbidden:
            session = self.session = None  # the key has no state permissions
        if session is None:
            return "", {}
        values = yield from sessions.session_values(session.id)
        return session.id, {
            name: each for name, each in values.items() if isinstance(each, dict) and "over" in each
        }

    def _note(self, path: str, text: str, over: Memory | None) -> Plan[None]:
        if self.session:
            session = yield from sessions.open_session(self.subject, self.session, purpose=self.purpose)
            yield from sessions.set_session_value(session.id, path, {"text": text, "over": _edition(over)})


def _is_within(name: str, path: str) -> bool:
    return f"{name}/".startswith(f"{path}/")


def _edition(memory: Memory | None) -> str | None:
    return f"{memory.id} {memory.version}" if memory else None


def _form(text: str) -> dict[str, Any]:
    """A memory's text is trimmed, and a change of case or spacing alone would be taken for a duplicate."""
    lead, tail = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
    return {"lead": lead, "tail": tail, "checksum": f"{zlib.crc32(text.encode(errors='replace')):08x}"}


def _text(memory: Memory) -> str:
    form = memory.value if isinstance(memory.value, dict) else {}
    return f"{form.get('lead', '')}{memory.text}{form.get('tail', '')}"


def _remark(admission: Admission) -> str:
    reasons = " ".join(reason.message for reason in admission.reasons if reason.code != "unverified")
    if admission.outcome in {"outdated", "unavailable"}:
        raise MemstewardError(reasons or "Memory is unavailable for now.")
    return f"{reasons} {_WAITING}" if admission.outcome.startswith("pending") else reasons
