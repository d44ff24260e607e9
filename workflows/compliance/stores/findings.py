"""What a letter or a receipt says when a request found no one. Each sentence stands for a search that ran."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from workflows.compliance.stores import asking
from workflows.models.privacy import PrivacyRequest

Searched = PrivacyRequest.Searched


def for_no_one(request: PrivacyRequest) -> Iterator[str]:
    is_known = request.subject_id and not request.nothing_held
    yield _("We found no memories here under the id that this request gave.") if is_known else no_one()
    yield " ".join(what_was_searched(request))
    if request.type == PrivacyRequest.Type.ACCESS:
        yield from (f"{each.connection}: {each.sentence}" for each in asking.outcomes(request))
    yield _("If we may know you by another address or a customer number, tell us, and we will look again.")


def no_one() -> str:
    return _("No one was found under the id that this request gave.")


def what_was_searched(request: PrivacyRequest) -> Iterator[str]:
    searched = set(request.searched)
    if Searched.IDS in searched:
        yield _("We searched the ids and aliases of everyone whom our assistants remember, and near matches.")
    else:
        yield _("We looked for exactly that id among the people whom our assistants remember.")
    if Searched.MEMORIES in searched:
        yield _("We also searched their memories for that address or number.")
    if Searched.DISMISSED in searched:
        yield _("Our staff looked at the possible matches, and found them to be other people.")
    if Searched.WITHHELD in searched:
        yield _(
            "Some shared or other people’s memories hold a name like yours. Our staff have left them out, as "
            "being about someone else or to protect the rights of others."
        )
    elif Searched.MENTIONS in searched:
        yield _("We searched shared and other people’s memories for mentions of you, and found none.")
