"""Tells a job from the other things that someone can be, and which jobs can be the same one."""

import re

from memories.conflicts.detection.words import listed, rows

# One person can be called by any two titles of a row.
_TABLE = """
    engineer developer programmer architect coder tester sre administrator cto
    doctor physician surgeon dentist psychiatrist paediatrician pediatrician cardiologist gp
    nurse midwife paramedic
    teacher professor lecturer tutor instructor educator
    scientist researcher professor biologist chemist physicist analyst statistician economist
    lawyer attorney solicitor barrister judge paralegal
    accountant auditor bookkeeper banker
    chef cook baker
    waiter waitress server bartender barista
    journalist reporter editor copywriter
    designer illustrator architect
    therapist psychologist counsellor counselor physiotherapist
    salesman saleswoman salesperson cashier clerk realtor
    secretary receptionist assistant
    vet veterinarian
    policeman policewoman officer cop detective
    driver trucker courier
    builder carpenter plumber electrician
    hairdresser barber stylist
    cleaner janitor
    mechanic technician
    pilot
    marketer
    ceo founder
    cfo
    coo
    pharmacist
    librarian
    firefighter
    farmer
    soldier
    recruiter
    translator
"""
_FAMILIES = [listed(row) for row in rows(_TABLE)]
_TITLES = frozenset[str]().union(*_FAMILIES)
# Someone of any trade can be "a manager", so only the managers of something count.
_MANAGERS = re.compile(
    r".*\b(?:product|project|sale|marketing|account|office|store|operation|hr) (?:manager|director)"
)


def is_title(text: str) -> bool:
    return text.rpartition(" ")[2] in _TITLES or bool(_MANAGERS.fullmatch(text))


def can_be_one_job(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one & other) or any(one & family and other & family for family in _FAMILIES)
