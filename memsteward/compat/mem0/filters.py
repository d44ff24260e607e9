"""Mem0's filters. They only ever narrow what the key reaches, which is worked out apart from them."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.people.subjects import clean_id
from memories.search import filtering
from memsteward.compat.mem0 import shapes
from memsteward.web.strict import quotable

MAX_CONDITIONS = 200

Test = Callable[[Mapping[str, Any]], bool]
Check = Callable[[Any], bool]

_ORDERINGS = {name: getattr(operator, name.replace("te", "e")) for name in ("gt", "gte", "lt", "lte")}
_FIELDS = (*shapes.IDS, "created_at", "updated_at", "categories", "metadata", "keywords", "memory_ids")


@dataclass(frozen=True)
class Filter:
    """`test` takes a memory as `shapes.present` gives it."""

    test: Test
    named: frozenset[str] = frozenset()  # the people whom it asks for by id
    confined: bool = False  # it can match no one else
    open_ended: bool = False  # it asks for people other than by id: `*`, `ne` or NOT
    by_person_alone: bool = False


def parse(filters: Any) -> Filter:
    if sum(1 for _each in _nodes(filters)) > MAX_CONDITIONS:
        raise _fault(_("Use up to %d conditions.") % MAX_CONDITIONS)
    return _parse(filters)


def _nodes(node: Any) -> Iterator[Any]:
    if isinstance(node, dict):
        yield from node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _nodes(child)


def _parse(node: Any) -> Filter:
    if not isinstance(node, dict) or not node:
        raise _fault(_("Give an object with at least one condition, such as user_id."))
    return _all([_clause(name, condition) for name, condition in node.items()])


def _clause(name: str, condition: Any) -> Filter:
    if name in {"AND", "OR", "NOT"}:
        parts = [
            _parse(each) for each in (condition if isinstance(condition, list) and condition else [condition])
        ]
        return {"AND": _all, "OR": _any, "NOT": _none}[name](parts)
    if name not in _FIELDS:
        known = _("The fields are: %s.") % ", ".join(("AND", "OR", "NOT", *_FIELDS))
        raise Invalid(f"filters.{quotable(name)}", _("Unknown field. %s") % known, code="unknown_field")
    if name == "metadata":
        return _metadata(condition)
    operations = condition if isinstance(condition, dict) and condition else {"eq": condition}
    return _all([_comparison(name, verb, operand) for verb, operand in operations.items()])


def _all(parts: list[Filter]) -> Filter:
    limits = [part.named for part in parts if part.confined]
    return Filter(
        lambda memory: all(part.test(memory) for part in parts),
        frozenset.intersection(*limits) if limits else frozenset().union(*(part.named for part in parts)),
        confined=bool(limits),
        open_ended=not limits and any(part.open_ended for part in parts),
        by_person_alone=all(part.by_person_alone for part in parts),
    )


def _any(parts: list[Filter]) -> Filter:
    return Filter(
        lambda memory: any(part.test(memory) for part in parts),
        frozenset().union(*(part.named for part in parts)),
        confined=all(part.confined for part in parts),
        open_ended=any(part.open_ended for part in parts),
        by_person_alone=all(part.by_person_alone for part in parts),
    )


def _none(parts: list[Filter]) -> Filter:
    either = _any(parts)
    return Filter(lambda memory: not either.test(memory), open_ended=bool(either.named) or either.open_ended)


def _metadata(conditions: Any) -> Filter:
    if not isinstance(conditions, dict):
        raise _fault(_("metadata takes an object."))
    filtering.check(conditions)
    return Filter(lambda memory: filtering.satisfies(memory["metadata"], conditions))


def _comparison(name: str, verb: str, operand: Any) -> Filter:
    if name == "user_id":
        return _people(verb, operand)
    if name.endswith("_at"):
        field, check = name, _time_check(name, verb, operand)
    elif name == "keywords":
        field, check = "memory", _word_check(verb, operand)
    elif name == "categories":
        wanted = _membership(name, "in" if verb == "contains" else verb, operand)
        quantifier = all if verb == "ne" else any
        field, check = name, lambda categories: quantifier(map(wanted, categories))
    else:
        field, check = "id" if name == "memory_ids" else name, _membership(name, verb, operand)
    return Filter(lambda memory: check(memory[field]))


def _people(verb: str, operand: Any) -> Filter:
    if (verb, operand) == ("eq", "*"):
        return Filter(lambda memory: True, open_ended=True)
    ids = [clean_id(each) for each in _texts("user_id", operand)]
    check = _membership("user_id", verb, ids)
    if verb == "ne":
        return Filter(lambda memory: check(memory["user_id"]), open_ended=True)
    return Filter(
        lambda memory: check(memory["user_id"]), frozenset(ids), confined=True, by_person_alone=True
    )


def _membership(name: str, verb: str, operand: Any) -> Check:
    if verb not in {"eq", "ne", "in"}:
        raise _unknown_operator(name, "eq, ne, in")
    if (verb, operand) == ("eq", "*"):
        return lambda value: value is not None
    values = set(_texts(name, operand))
    return lambda value: (value in values) != (verb == "ne")


def _time_check(name: str, verb: str, operand: Any) -> Check:
    if verb not in _ORDERINGS:
        raise _unknown_operator(name, ", ".join(_ORDERINGS))
    read = shapes.last_moment if verb in {"gt", "lte"} else shapes.moment
    bound = read(f"filters.{name}", operand)
    return lambda value: bool(_ORDERINGS[verb](value, bound))


def _word_check(verb: str, operand: Any) -> Check:
    if verb not in {"eq", "contains", "icontains"}:
        raise _unknown_operator("keywords", "contains, icontains")
    fold = str if verb == "contains" else str.casefold
    words = [fold(each) for each in _texts("keywords", operand)]
    return lambda text: all(word in fold(text) for word in words)


def _texts(name: str, operand: Any) -> list[str]:
    values = operand if isinstance(operand, list) else [operand]
    if not values or not all(isinstance(each, str) and each.strip() for each in values):
        raise Invalid(f"filters.{name}", _("Give text that is not empty, or a list of such."))
    return values


def _unknown_operator(name: str, known: str) -> Invalid:
    return Invalid(f"filters.{name}", _("Use one of: %s.") % known, code="unsupported")


def _fault(message: str) -> Invalid:
    return Invalid("filters", message)
