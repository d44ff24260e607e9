"""Numbers that a state gives to a person. python-stdnum knows their check digits."""

from collections.abc import Callable
from importlib import import_module

from memories.screening.identifiers.number_context import is_some_other_number
from memories.screening.rules import Match, Rule, after, before, has, one_of, words

# Those that nothing else looks like. Name: its written form, and its module in python-stdnum.
_BY_FORM = {
    "spanish_dni": (r"\d{8}-?[a-z]", "es.dni"),
    "spanish_nie": (r"[xyz]-?\d{7}-?[a-z]", "es.nie"),
    "italian_tax_code": (r"[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}[a-z]", "it.codicefiscale"),
    "french_nir": (r"[12]\s\d\d\s\d\d\s\d[\dab]\s\d{3}\s\d{3}\s\d\d", "fr.nir"),
    "belgian_nn": (r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", "be.nn"),
    "swiss_ahv": (r"756\.\d{4}\.\d{4}\.\d\d", "ch.ssn"),
    "finnish_hetu": (r"\d{6}[-a]\d{3}[a-y]", "fi.hetu"),
    "swedish_personnummer": (r"(?:19|20)\d{6}-\d{4}", "se.personnummer"),
    "czech_birth_number": (r"\d{6}/\d{4}", "cz.rc"),
    "brazilian_cpf": (r"\d{3}\.\d{3}\.\d{3}-\d\d", "br.cpf"),
    "chinese_resident_id": (r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dx]", "cn.ric"),
}
# Those that look like any number. Module: what they are called.
_BY_NAME = {
    "at.vnr": r"\bs?vnr\b, versicherungsn(?:umme)?r, \bsv-n(?:umme)?r",
    "be.ssn": r"rijksregister\w*, registre national, \b(?:insz|niss)\b",
    "bg.egn": r"егн, \begn\b",
    "ch.ssn": r"\b(?:ahv|avs)\b",
    "cz.rc": r"rodn\w+ čísl\w+",
    "de.idnr": r"steuer-?id\w*, steuerliche id\w*, identifikationsnummer, \bidnr\b",
    "de.stnr": "steuernummer",
    "dk.cpr": r"\bcpr\b",
    "ee.ik": r"isikukood\w*",
    "fi.hetu": r"henkilötunnu\w+, \bhetu\b",
    "fr.nif": "numéro fiscal",
    "fr.nir": r"sécurité sociale, \b(?:sécu|nir|insee)\b, carte vitale",
    "gb.nhs": r"\bnhs\b",
    "gb.utr": r"\butr\b, taxpayer reference",
    "gr.amka": r"\bamka\b",
    "gr.vat": "αφμ",
    "hr.oib": r"\boib\b",
    "ie.pps": r"\bppsn?\b",
    "is_.kennitala": r"kennit[ao]l\w+",
    "lt.asmens": r"asmens kod\w+",
    "lv.pvn": r"personas kod\w+",
    "nl.bsn": r"\bbsn\b, burgerservicenummer, sofinummer",
    "no.fodselsnummer": r"fødselsnumm\w+, personnumm\w+",
    "pl.pesel": r"\bpesel\w*",
    "pt.cc": "cartão d[eo] cidadão",
    "pt.nif": r"\bnif\b, contribuinte",
    "ro.cnp": r"\bcnp\b, cod(?:ul)? numeric personal",
    "se.personnummer": r"personnumm\w+, personnumret",
    "si.emso": r"\bemšo\b",
    "tr.tckimlik": r"kimlik n\w+, \btckn\b",
}
_NAME_IN_ENGLISH = words(r"""
    ssn, social security, social insurance, national insurance, passport, driv(?:er'?s?|ing) licen[cs]e
    national id(?:entity|entification)?, (?:tax|taxpayer|state|government) id, (?:id|identity) card
    (?:nhs|ni|sin|tin|pan|pps|medicare|tax file) (?:number|no), itin, nino, aadhaa?r, nric
""")
_OTHER_NAME = words(r"""
    bsn, pesel, dni, nif, cpf, curp, personnummer, codice fiscale, steuer-?id, reisepass(?:nummer)?
    (?:personal)?ausweis(?:nummer)?, (?:sozial|renten)versicherungsnummer, führerschein(?:nummer)?, passeport
    passnummer, carte d'identité, permis de conduire, pasaporte, seguridad social, passaport[oe]
    carta d'identità, paspoort(?:nummer)?, rijbewijs(?:nummer)?, paszportu?, dow[oó]du? osobist\w+
""")
_NAME = one_of(f"{_NAME_IN_ENGLISH}, {_OTHER_NAME}, 身份证号?码?, 护照号?码?, マイナンバー")
# "... of the customer is", in the languages of those names.
_LINK = r"""(?:\W{1,3}(?: numbers?|num|no|nr|card|id|is|was|s|ist|lautet|est|es|e|to|numero|nummer
                | (?:of|des|der|von|du|de|del|della|do|da|van)(?:\s(?:the|la|de))?\s[a-z]{2,20} )\b){0,4}
            (?:\W{0,4}|[是は])"""
_NAMED_NUMBER = r"""(?=[a-z\s.-]{0,6}\d(?:[a-z\s.-]{0,3}\d){3})[a-z]{0,5}-?\d[a-z\d]{0,18}
                    (?:[\s.-](?:[a-z]\s)?\d[a-z\d]{0,9}){0,6}"""
_ANY_NUMBER = r"\d(?:[\s./-]?\d){7,14}(?:[a-z]{1,2}|\s?[a-z]{2}\d)?"
_NEAR = 60  # characters between a number and its name


def _passes(module: str, number: str) -> bool:
    return bool(import_module(f"stdnum.{module}").is_valid(number))


def _checked_by(module: str) -> Callable[[Match], bool]:
    return lambda match: _passes(module, match[0]) and _is_unlabelled(match)


def _is_named_nearby(match: Match) -> bool:
    """A number that passes the check counts wherever its name stands in the sentence."""
    around = f"{before(match, _NEAR)} {after(match, _NEAR)}"
    named = (module for module, names in _BY_NAME.items() if has(one_of(names), around))
    return any(_passes(module, match[0]) for module in named)


def _is_long_enough(match: Match) -> bool:
    return len(match["value"]) >= 7 and not has(r"^\d\d?[./-]\d\d?[./-]\d{4}$", match["value"])


def _is_unlabelled(match: Match) -> bool:
    """ "Id" labels an order as well as a person, so it counts for nothing here."""
    return not is_some_other_number(match) or has(r"\bid\b\D{0,15}$", before(match))


def _alone(pattern: str) -> str:
    return rf"(?<![\w+-])(?:{pattern})(?!\w|-\w)"


RULES = (
    Rule(
        "national_id",
        "us_ssn",
        _alone(r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}"),
        lambda match: not is_some_other_number(match),
    ),
    Rule(
        "national_id",
        "uk_nino",
        _alone(r"[A-CEGHJ-PR-TW-Z]{2}(?:\s?\d\d){3}\s?[A-D]"),
        lambda match: not is_some_other_number(match),
        cased=True,
    ),
    *(
        Rule("national_id", name, _alone(form), _checked_by(module))
        for name, (form, module) in _BY_FORM.items()
    ),
    Rule("national_id", "checked_id", _alone(_ANY_NUMBER), _is_named_nearby),
    Rule("national_id", "named_id", rf"{_NAME}{_LINK}(?P<value>{_NAMED_NUMBER})", _is_long_enough),
)
