"""A daily or weekly summary of what waits, by email and to a chat channel. It holds counts and links only."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.conf import settings as site
from django.core.mail import get_connection
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from governance import jobs
from governance.actions import action
from governance.actors import Actor, StaffActor, SystemActor
from governance.db.changes import assign
from governance.errors import Conflict
from governance.models import Job, Review, ReviewSettings, Staff
from governance.outbound import Unreachable
from governance.permissions import Permission
from governance.tenants import tenant_of
from memories.conflicts.groups.of_conflicts import Groups
from workflows.reviews import chat, notices, settings, upkeep
from workflows.reviews.notices import Line
from workflows.reviews.reviewers import Reviewers

Digest = ReviewSettings.Digest


def is_email_due() -> bool:
    chosen = settings.current()
    return bool(site.EMAIL_HOST) and chosen.digest_by_email and _is_due(chosen, chosen.emailed_at)


def is_post_due() -> bool:
    chosen = settings.current()
    return bool(chosen.chat) and _is_due(chosen, chosen.posted_at)


def _is_due(chosen: ReviewSettings, last: datetime | None) -> bool:
    if chosen.digest == Digest.NEVER:
        return False
    begun = timezone.now().astimezone(UTC) - timedelta(hours=chosen.digest_hour)
    day = begun - timedelta(days=begun.weekday() if chosen.digest == Digest.WEEKLY else 0)
    return last is None or last < day.replace(hour=chosen.digest_hour, minute=0, second=0, microsecond=0)


@jobs.job_kind("reviews.email_digest", gettext_lazy("Email the review digest"), sends_mail=True)
def send_emails(actor: SystemActor, job: Job) -> jobs.Progress:
    if not is_email_due():
        return jobs.Progress("sending")
    reviewers, rows, messages = Reviewers(), list(notices.waiting()), []
    for membership, reader in reviewers.actors.items():
        theirs = [each for each in rows if reviewers.can_approve(membership, each)]
        if membership.wants_notices and (lines := _lines(reader, theirs, membership)):
            messages.append(notices.email(membership, lines, _("Review digest: %s") % lines[0].words))
    get_connection().send_messages(messages)
    assign(settings.current(), emailed_at=timezone.now())
    return jobs.Progress("sending", len(messages))


@jobs.job_kind("reviews.post_digest", gettext_lazy("Post the review digest to a channel"))
def send_post(actor: SystemActor, job: Job) -> jobs.Progress:
    """A channel that cannot be reached is tried thrice. Then the settings say why, until the next digest."""
    if not is_post_due():
        return jobs.Progress("sending")
    chosen, lines, problem = settings.current(), _for_the_channel(), ""
    try:
        if lines:
            chat.post(chosen, _("Review digest for %s") % tenant_of(actor).name, lines)
    except Unreachable as error:
        if job.retries < 2:
            raise
        problem = str(error)
    assign(chosen, posted_at=timezone.now(), chat_problem=problem)
    return jobs.Progress("sending", int(bool(lines and not problem)))


@action(Permission.SETUP_WRITE)
def try_channel(actor: Actor) -> str:
    """Post the digest as it stands. Return what went wrong, if anything."""
    chosen, problem = settings.current(), ""
    if not chosen.chat:
        raise Conflict(_("No channel is set."), code="no_channel")
    lines = _for_the_channel() or [Line(_("Nothing waits for review"), notices.link("reviews"))]
    try:
        chat.post(chosen, _("A test of the review digest for %s") % tenant_of(actor).name, lines)
    except Unreachable as error:
        problem = str(error)
    assign(chosen, chat_problem=problem)
    return problem


def _for_the_channel() -> list[Line]:
    reviewers = Reviewers()
    admin = next(iter(reviewers.admins), None)
    return _lines(reviewers.actors[admin], list(notices.waiting())) if admin else []


def _lines(reader: StaffActor, rows: Sequence[Review], membership: Staff | None = None) -> list[Line]:
    conflicts, ailing = len(Groups(reader).ids), upkeep.to_look_at(reader)
    ailing_count = (upkeep.answered_for_by(ailing, reader.id) if membership else ailing).count()
    counted = [
        (
            conflicts,
            ngettext("%d conflict to decide", "%d conflicts to decide", conflicts),
            notices.link("conflicts"),
        ),
        (
            ailing_count,
            ngettext(
                "%d shared memory to renew or retire", "%d shared memories to renew or retire", ailing_count
            ),
            notices.link("upkeep", **({"steward": "me"} if membership else {})),
        ),
    ]
    return [
        *notices.lines_about(rows, membership),
        *(Line(words % count, url) for count, words, url in counted if count),
    ]
