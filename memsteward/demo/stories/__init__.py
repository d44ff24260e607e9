"""The moments worth finding in the demo."""

from memsteward.demo.stories.elsewhere import an_older_store
from memsteward.demo.stories.erasure import four_erasures
from memsteward.demo.stories.everyday import one_persons_month, running_the_place, shared_memories
from memsteward.demo.stories.evidence import an_audit
from memsteward.demo.stories.imports import old_notes
from memsteward.demo.stories.looking import staff_look_with_a_reason
from memsteward.demo.stories.oversight import choices_and_policy, keeping_it_true
from memsteward.demo.stories.requests import the_privacy_desk
from memsteward.demo.stories.reviewing import a_busy_week, an_unhelpful_rule, mending, slow_decisions
from memsteward.demo.stories.tasks import tasks_and_approvals

STORIES = [
    one_persons_month,
    keeping_it_true,
    choices_and_policy,
    shared_memories,
    running_the_place,
    staff_look_with_a_reason,
    four_erasures,
    an_older_store,
    old_notes,
    the_privacy_desk,
    tasks_and_approvals,
    an_audit,
    an_unhelpful_rule,
    a_busy_week,
    slow_decisions,
    mending,
]
