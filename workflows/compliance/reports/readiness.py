"""The checklist. Every line is worked out from the data, can fail, and names the page that mends it."""

from collections import Counter

from django.utils.translation import gettext as _

from governance.actors import Actor
from workflows.compliance.reports import checks
from workflows.compliance.reports.checks import Check
from workflows.compliance.reports.parts import Cell, Mark, Period, Section, Tone


def sections(actor: Actor, period: Period) -> list[Section]:
    areas = {
        "memory": (_("Memory"), [*checks.memory(actor), *checks.rights(actor)]),
        "session": (_("Session"), checks.session()),
        "workflow": (_("Workflow"), checks.workflow()),
        "audit": (_("Audit"), checks.audit(actor)),
        "context": (_("Context"), checks.context()),
    }
    columns = {"state": _("State"), "check": _("Check"), "fix": _("Where"), "controls": _("Related controls")}
    totals: list[dict[str, Cell]] = [
        {
            "area": heading,
            "passed": tally[True],
            "failed": Mark(str(tally[False]), Tone.BAD if tally[False] else Tone.GOOD),
        }
        for heading, found in areas.values()
        for tally in [Counter(not each.fault for each in found)]
    ]
    note = _(
        "Controls are named for orientation: GDPR, NIST AI RMF 1.0, ISO/IEC 42001:2023 Annex A, and the "
        "OWASP Top 10 for LLM Applications 2025. Passing a line does not show that a control is met."
    )
    summary = {"area": _("Area"), "passed": _("In order"), "failed": _("To do")}
    return [
        Section("summary", _("Summary"), summary, totals, note),
        *(
            Section(name, heading, columns, list(map(_row, found)))
            for name, (heading, found) in areas.items()
        ),
    ]


def _row(check: Check) -> dict[str, Cell]:
    return {
        "state": Mark(_("To do"), Tone.BAD) if check.fault else Mark(_("In order"), Tone.GOOD),
        "check": [check.title, check.fault] if check.fault else [check.title],
        "fix": check.fix,
        "controls": check.controls,
    }
