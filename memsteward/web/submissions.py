"""Carries out each submission of a form once. A double tap or a reload gets the first one's answer.

Django masks the CSRF token afresh for every page that it renders. So token, address and fields together
identify a submission, and no template or view has to take part. One that is refused, fails or only shows a
preview is not remembered, and runs again.
"""

import hashlib
import json
import logging
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import Resolver404, resolve, reverse

from governance.db.idempotency import Submission, sent_already
from governance.errors import Conflict
from governance.vault import keys
from memsteward.web import errors, searches
from memsteward.web.middleware import Middleware

logger = logging.getLogger("memsteward.requests")

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NOTE = "memsteward.effect"


def note_effect(request: HttpRequest, people: Collection[UUID] = ()) -> None:
    """Say that the request changed something, so that its answer is kept even if that is a page.

    The page is encrypted under the keys of the `people` whose data it can show.
    """
    request.META[_NOTE] = sorted(map(str, people))


def note_turned_away(request: HttpRequest) -> None:
    """Say that the request was redirected before its view could run."""
    request.META[_NOTE] = False


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict[str, str]
    cookies: list[str]
    body: str
    people: list[str]
    browser: dict[str, list[str]]  # who it is for: each identifying cookie, before and after

    @classmethod
    def of(cls, request: HttpRequest, response: HttpResponse) -> "Answer":
        body = response.content
        people = (request.META.get(_NOTE) or []) if body else []
        for person in people:
            body = keys.cipher(UUID(person)).encrypt(body, b"page")
        browser = {}
        for name in settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME, settings.PORTAL_COOKIE_NAME:
            before = request.COOKIES.get(name, "")
            browser[name] = [before, response.cookies[name].value if name in response.cookies else before]
        cookies = [each.OutputString() for each in response.cookies.values()]
        return cls(response.status_code, dict(response.headers), cookies, body.hex(), people, browser)

    def again(self, request: HttpRequest) -> HttpResponse:
        if any(request.COOKIES.get(name, "") not in values for name, values in self.browser.items()):
            raise sent_already()
        body = bytes.fromhex(self.body)
        try:
            for person in reversed(self.people):
                body = keys.cipher(UUID(person)).decrypt(body, b"page")
        except keys.KeyMissing:
            raise sent_already() from None
        response = (
            HttpResponseRedirect(self.headers["Location"], status=self.status, headers=self.headers)
            if "Location" in self.headers
            else HttpResponse(body, status=self.status, headers=self.headers)
        )
        for cookie in self.cookies:
            response.cookies.load(cookie)
        response["Idempotent-Replay"] = "true"
        return response


class SubmitOnce(Middleware):
    """Stands outside the session and CSRF middleware, since signing in changes the cookies of both."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or errors.is_for_programs(request):
            return self.get_response(request)
        token = request.POST.get("csrfmiddlewaretoken") or request.headers.get("X-CSRFToken")
        if not token or searches.is_sent(request):
            return self.get_response(request)
        try:
            request.resolver_match = resolve(request.path_info)
            return self._once(request, Submission(token, _fingerprint(request)))
        except Resolver404:
            return self.get_response(request)
        except Conflict as conflict:
            return errors.refused(request, conflict)
        except (OperationalError, InterfaceError) as error:
            logger.exception("A form found storage unavailable")
            return errors.unavailable(request, error)

    def _once(self, request: HttpRequest, submission: Submission) -> HttpResponse:
        if earlier := submission.claim():
            return Answer(**earlier).again(request)
        response = self.get_response(request)
        if not _had_effect(request, response):
            submission.release()
            return response
        try:
            answer = asdict(Answer.of(request, response))
        except keys.KeyMissing:
            answer = None  # it concerned someone who is erased
        # A page that answers a POST can be reloaded at any time, so no later act makes that a new one.
        reloadable = response.status_code == 200 and "HX-Request" not in request.headers
        submission.finish(answer, _targets(request, response), lasting=reloadable)
        return response


def _fingerprint(request: HttpRequest) -> str:
    """The fields, not the bytes: a browser frames an upload differently each time that it sends it."""
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append((name, upload.name, digest.hexdigest()))
    return json.dumps([request.get_full_path(), sorted(request.POST.lists()), files])


def _had_effect(request: HttpRequest, response: HttpResponse) -> bool:
    note = request.META.get(_NOTE)
    if response.status_code >= 400 or response.streaming or note is False:
        return False
    if note is not None:
        return True
    if "Location" not in response:
        return False  # a preview, or a form with its errors
    onward = urlsplit(response["Location"])
    sign_in_pages = reverse("account_login"), reverse("account_reauthenticate")
    has_to_sign_in = onward.netloc or (onward.path in sign_in_pages and onward.query)
    return not has_to_sign_in


def _targets(request: HttpRequest, response: HttpResponse) -> list[UUID]:
    """What this browser has acted on: the ids in the form's address, and the page that it led to."""
    browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")
    names = [*_ID.findall(request.path), urlsplit(response.get("Location", "")).path]
    return [UUID(bytes=hashlib.sha256(f"{browser} {name}".encode()).digest()[:16]) for name in names if name]
