"""An auditor's visit."""

from audit.vocabulary import Action
from governance.grants import trail
from memsteward.demo.stage import Stage, Story
from workflows.evidence import exports, searches

AUDITOR = "otto@demo.example"


def an_audit(stage: Stage) -> Story:
    yield 4
    auditor, refusals = stage.staff(AUDITOR), {"action": Action.MEMORY_REJECTED_SENSITIVE.value}
    searches.note_search(auditor, refusals)
    list(
        exports.export(
            auditor, exports.Format.CSV, trail.visible_events(auditor).filter(**refusals), refusals
        )
    )
