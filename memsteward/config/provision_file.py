"""Reads the TOML file of `memsteward provision`."""

import codecs
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from rest_framework import serializers

from governance.agents.registry import AgentSpec
from governance.errors import Invalid
from governance.policy.purposes import PurposeSpec
from governance.staff.members import Duties
from memsteward.web.strict import Boolean, Integer, List, Object, String, validated
from workflows.provisioning import AgentPlan, Plan, StaffPlan, TeamPlan

MAX_BYTES = 16 * 1024 * 1024


class _Named(Object):
    slug = String()
    name = String(required=False)


class _Translation(Object):
    name = String(required=False)
    notice = String(required=False)


class _Purpose(_Named):
    basis = String(required=False)
    retention_days = Integer(required=False)
    notice = String(required=False)
    translations = serializers.DictField(child=_Translation(), required=False)
    remember = String(required=False)
    never_remember = String(required=False)


class _Team(_Named):
    members = List(String(), required=False)


class _Staff(Object):
    email = String()
    name = String(default="", max_length=100)
    roles = List(String())
    teams = List(String(), required=False)
    subject = String(required=False)
    key = Boolean(default=False)


class _Agent(_Named):
    application = String(required=False)
    purposes = List(String(), required=False)
    sources = List(String(), required=False)
    permissions = List(String(), required=False)
    ceiling = String(required=False)
    subject = String(default=None)


class _File(Object):
    tenant = _Named()
    purposes = List(_Purpose(), default=list)
    teams = List(_Team(), default=list)
    staff = List(_Staff(), default=list)
    agents = List(_Agent(), default=list)


def read_plan(path: Path) -> Plan:
    data = validated(_File, read_toml(path))
    for section, name in (("purposes", "slug"), ("teams", "slug"), ("staff", "email"), ("agents", "slug")):
        for value, times in Counter(entry[name].lower() for entry in data[section]).items():
            if times > 1:
                raise Invalid(section, f"{value} is listed {times} times.")
    return Plan(
        **data["tenant"],
        purposes=[PurposeSpec(**entry) for entry in data["purposes"]],
        teams=[TeamPlan(**entry) for entry in data["teams"]],
        staff=[_staff(**entry) for entry in data["staff"]],
        agents=[_agent(**entry) for entry in data["agents"]],
    )


def _staff(email: str, name: str, key: bool, **duties: Any) -> StaffPlan:
    return StaffPlan(email=email, name=name, key=key, duties=Duties(**duties))


def _agent(subject: str | None, **spec: Any) -> AgentPlan:
    return AgentPlan(spec=AgentSpec(**spec), subject=subject)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid("file", f"It cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise Invalid("file", f"It is larger than {MAX_BYTES // 2**20} MB.")
    try:
        return tomllib.loads("\n".join(_decode(data).replace("\r\n", "\n").split("\r")))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Invalid("file", f"It is not valid TOML: {error}.") from None


def _decode(data: bytes) -> str:
    # Windows editors and PowerShell write a byte-order mark, and often UTF-16.
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        # Guessing a legacy code page could silently change a person's id.
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid("file", f"Line {line} is not UTF-8. Save the file as UTF-8.") from None
