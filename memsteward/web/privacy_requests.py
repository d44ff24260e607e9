"""What the API, the console and the portal share about privacy requests."""

import django_filters as filters
from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils.translation import gettext_lazy as _

from memsteward.web.downloads import download
from workflows.compliance.privacy.packages.downloads import Download
from workflows.models.privacy import PrivacyRequest, Regime


class RequestFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        label=_("Status"),
        method="by_status",
        choices=[("open", _("Open")), ("unmatched", _("Who is meant?")), *PrivacyRequest.Status.choices],
    )
    type = filters.ChoiceFilter(label=_("Type"), choices=PrivacyRequest.Type.choices)
    regime = filters.ChoiceFilter(label=_("Law"), choices=Regime.choices)
    subject_id = filters.UUIDFilter(label=_("Person"))
    received_from = filters.DateFilter("received_on", "gte", label=_("Received from"))
    received_until = filters.DateFilter("received_on", "lte", label=_("Received until"))

    def by_status(
        self, requests: QuerySet[PrivacyRequest], name: str, status: str
    ) -> QuerySet[PrivacyRequest]:
        groups = {"open": PrivacyRequest.OPEN, "unmatched": PrivacyRequest.OPEN & Q(awaits_match=True)}
        return requests.filter(groups.get(status, Q(status=status)))


def package_download(ready: Download) -> StreamingHttpResponse:
    package = ready.package
    response = download(
        package.file_name, "application/zip" if package.is_archive else "application/json", ready.parts
    )
    # With the length known, a download that breaks off is seen to have failed.
    response["Content-Length"] = package.size
    response["Cache-Control"] = "no-store"
    return response
