"""Numbers that a state gives to a person."""

from collections.abc import Callable
from importlib import import_module

from memories.screening.identifiers.number_context import is_some_other_number
from memories.screening.rules import Match, Rule, one_of, words

# name: its written form, and the python-stdnum module that knows its check digits
_CHECKED = {
    "spanish_dni": (r"\d{8}-?[a-z]", "es.dni"),
    "spanish_nie": (r"[xyz]-?\d{7}-?[a-z]", "es.nie"),
    "italian_tax_code": (r"[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}[a-z]", "it.codicefiscale"),
    "french_nir": (r"[12]\s\d\d\s\d\d\s\d[\dab]\s\d{3}\s\d{3}\s\d\d", "fr.nir"),
    "brazilian_cpf": (r"\d{3}\.\d{3}\.\d{3}-\d\d", "br.cpf"),
    "chinese_resident_id": (r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dx]", "cn.ric"),
}
_NAME_IN_LETTERS = words(r"""
    ssn, social security, social insurance, national insurance, passport, driv(?:er'?s?|ing) licen[cs]e
    national id(?:entity|entification)?, (?:tax|taxpayer|state|government) id, (?:id|identity) card
    (?:nhs|ni|sin|tin|pan|pps|medicare|tax file) (?:number|no), itin, nino, aadhaa?r, bsn, pesel, nric
    dni, nif, cpf, curp, personnummer, codice fiscale, steuer-?id, reisepass, passeport, pasaporte
""")
_NAME = one_of(f"{_NAME_IN_LETTERS}, 身份证号?码?, 护照号?码?, マイナンバー")
_LINK = r"(?:\W{1,3}(?:numbers?|num|no|nr|card|id|is|was|s|ist|est|es)\b){0,3}(?:\W{0,4}|[是は])"
_NAMED_NUMBER = (
    r"(?=[a-z\s.-]{0,6}\d(?:[a-z\s.-]{0,2}\d){3})[a-z]{0,5}-?\d[a-z\d]{0,18}(?:[\s.-]\d[a-z\d]{0,9}){0,5}"
)


def _checked_by(module: str) -> Callable[[Match], bool]:
    def accept(match: Match) -> bool:
        return bool(import_module(f"stdnum.{module}").is_valid(match[0]))

    return accept


def _is_long_enough(match: Match) -> bool:
    return len(match["value"]) >= 7


def _is_unlabelled(match: Match) -> bool:
    return not is_some_other_number(match)


def _alone(pattern: str) -> str:
    return rf"(?<![\w+-])(?:{pattern})(?!\w|-\w)"


RULES = (
    Rule("national_id", "us_ssn", _alone(r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}"), _is_unlabelled),
    Rule(
        "national_id",
        "uk_nino",
        _alone(r"[A-CEGHJ-PR-TW-Z]{2}(?:\s?\d\d){3}\s?[A-D]"),
        _is_unlabelled,
        cased=True,
    ),
    *(
        Rule("national_id", name, _alone(form), _checked_by(module))
        for name, (form, module) in _CHECKED.items()
    ),
    Rule("national_id", "named_id", rf"{_NAME}{_LINK}(?P<value>{_NAMED_NUMBER})", _is_long_enough),
)
