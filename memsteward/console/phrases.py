"""How each event reads. A key with a colon is a variant, chosen in `sentences`."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from audit.vocabulary import Action

SENTENCES: dict[str, StrOrPromise] = {
    Action.MEMORY_CREATED: _("{actor} stored {memory}"),
    f"{Action.MEMORY_CREATED}:hold": _("{actor} proposed {memory}"),
    Action.MEMORY_UPDATED: _("{actor} changed {memory}"),
    f"{Action.MEMORY_UPDATED}:hold": _("{actor} proposed a change to {memory}"),
    f"{Action.MEMORY_UPDATED}:person": _("{actor} corrected one of their memories"),
    Action.MEMORY_RENEWED: _("{actor} renewed {memory}, which they said again"),
    f"{Action.MEMORY_RENEWED}:person": _("{actor} confirmed one of their memories"),
    Action.MEMORY_UNCHANGED: _("{actor} repeated {memory}, so nothing was added"),
    f"{Action.MEMORY_UNCHANGED}:outdated": _("{actor} sent an older or less trusted value for {memory}"),
    Action.MEMORY_USED: _("{actor} recalled {memories} for {person}"),
    Action.MEMORY_READ: _("{actor} read {memories} of {person}"),
    f"{Action.MEMORY_READ}:shared": _("{actor} read {memories} of a shared scope"),
    Action.MEMORY_SUPPRESSED: _("{actor} paused {memory}"),
    f"{Action.MEMORY_SUPPRESSED}:person": _("{actor} paused one of their memories"),
    Action.MEMORY_RESUMED: _("{actor} resumed {memory}"),
    f"{Action.MEMORY_RESUMED}:person": _("{actor} resumed one of their memories"),
    Action.MEMORY_DELETED: _("{actor} deleted {memory}"),
    f"{Action.MEMORY_DELETED}:person": _("{actor} deleted one of their memories"),
    Action.MEMORY_EXPIRED: _("{actor} retired {memory} at the end of its retention"),
    Action.MEMORY_PURGED: _("{actor} removed the text of {memory} for good"),
    f"{Action.MEMORY_PURGED}:version": _("{actor} removed an old version of {memory} for good"),
    Action.MEMORY_REJECTED_POLICY: _("{actor} tried to store {refused} in {memory}"),
    Action.MEMORY_REJECTED_SENSITIVE: _("{actor} tried to store {refused} in {memory}"),
    Action.TRACE_READ: _("{actor} opened the trace of a recall for {person}"),
    Action.TRACE_PURGED: _("{actor} removed traces at the end of their retention"),
    Action.REVIEW_APPROVED: _("{actor} approved {memory}"),
    f"{Action.REVIEW_APPROVED}:self_approved": _(
        "{actor} approved their own proposal, {memory}, as the only admin"
    ),
    Action.REVIEW_REJECTED: _("{actor} rejected {memory}"),
    Action.ACCESS_DENIED: _("{actor} tried something that they are not permitted to do"),
    f"{Action.ACCESS_DENIED}:own_proposal": _("{actor} tried to approve their own proposal"),
    f"{Action.ACCESS_DENIED}:private": _("{actor} tried to reach private memories"),
    f"{Action.ACCESS_DENIED}:purpose_not_allowed": _(
        "{actor} tried to use the purpose {purpose}, which it lacks"
    ),
    Action.SUBJECT_CREATED: _("{actor} named {person} for the first time"),
    Action.PORTAL_LINK_CREATED: _("{actor} made a portal link for {person}"),
    Action.PORTAL_OPENED: _("{actor} opened the portal"),
    Action.TENANT_CREATED: _("{actor} created the organisation"),
    Action.TENANT_UPDATED: _("{actor} renamed the organisation"),
    Action.SELF_APPROVAL_SET: _("{actor} switched self-approval off"),
    f"{Action.SELF_APPROVAL_SET}:enabled": _("{actor} switched self-approval on"),
    Action.PURPOSE_CREATED: _("{actor} added the purpose {purpose}"),
    Action.PURPOSE_UPDATED: _("{actor} changed the purpose {purpose}"),
    Action.TEAM_CREATED: _("{actor} created the {team} team"),
    Action.TEAM_UPDATED: _("{actor} renamed the {team} team"),
    Action.MEMBER_ADDED: _("{actor} added {person} to the {team} team"),
    Action.MEMBER_REMOVED: _("{actor} removed {person} from the {team} team"),
    Action.AGENT_CREATED: _("{actor} registered {agent}"),
    Action.AGENT_UPDATED: _("{actor} changed {agent}"),
    Action.KEY_CREATED: _("{actor} made a key for {holder}"),
    Action.KEY_REVOKED: _("{actor} revoked a key of {holder}"),
    f"{Action.KEY_REVOKED}:successor_id": _("{actor} rotated a key of {holder}"),
    Action.STAFF_INVITED: _("{actor} invited someone to join the staff"),
    Action.INVITATION_WITHDRAWN: _("{actor} withdrew an invitation"),
    Action.STAFF_ADDED: _("{actor} added {staff} to the staff"),
    Action.STAFF_UPDATED: _("{actor} changed the duties of {staff}"),
    Action.STAFF_REMOVED: _("{actor} removed {staff} from the staff"),
    Action.STAFF_SIGNED_IN: _("{actor} signed in"),
    Action.SIGN_IN_LINK_CREATED: _("The operator made a sign-in link for {staff}"),
    Action.JOB_RETRIED: _("{actor} retried a failed job"),
    Action.JOURNAL_REPLAYED: _("{actor} applied a journalled change that the database lacked"),
}

# What a refused write held, by reason code.
REFUSED: dict[str, StrOrPromise] = {
    "secret": _("a secret"),
    "untrusted_source": _("a claim from a source that it is not registered for"),
}
