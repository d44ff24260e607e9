"""The page that a letter links to. The link shows what the letter said; the package also takes a code."""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from governance.errors import Refusal
from governance.models.base import found
from governance.tenancy import in_tenant
from memsteward.portal import codes
from memsteward.portal.privacy import AnswerForm
from memsteward.portal.setting import dress
from memsteward.web import errors
from memsteward.web.downloads import package_download
from memsteward.web.forms import render_form
from memsteward.web.pages import FORM
from workflows.compliance.erasure import links
from workflows.compliance.privacy import following, replies
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests import access
from workflows.models.privacy import PrivacyRequest


@contextmanager
def opened(request: HttpRequest, token: str) -> Iterator[PrivacyRequest]:
    if (named := links.opened_by(token)) is None:
        raise Http404
    with in_tenant(named[0]):
        if (asked := access.find_request(named[1])) is None:
            raise Http404
        dress(request, asked.tenant)
        yield asked


@contextmanager
def _from_a_letter(request: HttpRequest, token: str) -> Iterator[PrivacyRequest]:
    with opened(request, token[: links.TOKEN_LENGTH]) as asked:
        if not hmac.compare_digest(token, links.letter_token(asked)):
            raise Http404
        yield asked


@require_http_methods(FORM)
def follow(request: HttpRequest, token: str) -> HttpResponseBase:
    with _from_a_letter(request, token) as asked:
        form, check = AnswerForm(request), codes.check_of(request)
        if asked.contact and form.is_valid():
            with form.showing_refusals():
                following.answer(asked, form.cleaned_data["answer"])
                messages.success(request, _("Thank you. We have your answer."))
                return redirect("portal:follow", token)
        context = {
            "shown": asked,
            "token": token,
            "reply": replies.reply(asked),
            "has_package": _has_package(asked),
            "is_confirmed": check and check.confirmed and check.address == asked.contact,
        }
        return render_form(request, "portal/door/follow.html", form, **context)


@require_http_methods(FORM)
def code(request: HttpRequest, token: str) -> HttpResponseBase:
    with _from_a_letter(request, token) as asked:
        form, check, back = codes.CodeForm(request), codes.check_of(request), redirect("portal:follow", token)
        if not _has_package(asked):
            return back
        if "send" in request.POST:
            try:
                return codes.carrying(
                    redirect("portal:follow_code", token), codes.send(request, found(asked.contact))
                )
            except Refusal as refusal:
                return errors.refused(request, refusal)
        if check is None or check.address != asked.contact or check.confirmed or form.confirms(check):
            return back
        return render_form(request, "portal/door/code.html", form, again=back.url)


@require_POST
def package(request: HttpRequest, token: str) -> HttpResponseBase:
    with _from_a_letter(request, token) as asked:
        try:
            return package_download(following.fetch(asked, found(codes.check_of(request))))
        except Refusal:
            messages.warning(request, _("That took too long, or was used already. Start again."))
            return redirect("portal:follow", token)


def _has_package(asked: PrivacyRequest) -> bool:
    return bool(settings.EMAIL_HOST and storage.package_of(asked) and following.may_fetch(asked))


urlpatterns = [
    path("follow/<slug:token>", follow, name="follow"),
    path("follow/<slug:token>/code", code, name="follow_code"),
    path("follow/<slug:token>/package", package, name="follow_package"),
]
