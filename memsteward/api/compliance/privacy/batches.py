from typing import Any

from django import forms
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.response import Response

from governance.errors import Invalid
from governance.models.base import found
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from workflows.compliance.privacy import batches
from workflows.exchange.imports.files.dates import Order


class EnteredRowSerializer(serializers.Serializer[Any]):
    row = serializers.IntegerField()
    result = serializers.ChoiceField(["entered", "new", "duplicate", "closed"], help_text="new in a dry run")
    id = serializers.UUIDField(allow_null=True, help_text="Of the request, or of the one that it duplicates")
    type = serializers.CharField(allow_null=True, help_text="As it was read. A closed row is not read")
    received_on = serializers.DateField(allow_null=True, help_text="Likewise")


class EnteredRequestsSerializer(serializers.Serializer[Any]):
    results = EnteredRowSerializer(many=True)
    unused_columns = serializers.ListField(child=serializers.CharField())


class EnterRequests(ApiView):
    @endpoint(
        "Enter privacy requests from a file",
        needs=[Permission.REQUESTS_WRITE],
        takes_file=True,
        query={
            "date_order": forms.ChoiceField(required=False, choices=[(each, each) for each in Order]),
            "encoding": forms.CharField(required=False),
            "subject_column": forms.CharField(required=False, help_text="If several could name the person"),
            "dry_run": forms.BooleanField(required=False),
        },
        replies={200: EnteredRequestsSerializer},
        retry=VERBATIM,
    )
    def post(self, call: Call) -> Response:
        """A table with the columns subject, type and received_on. If any row is at fault, none is entered."""
        options = {
            name: call.query.get(name) for name in ("date_order", "encoding", "subject_column", "dry_run")
        }
        batch = batches.enter(self.actor, found(call.file), **options)
        if batch.faulty:
            first, *rest = (Invalid(_("row %d") % each.number, each.fault) for each in batch.faulty)
            first.others = rest
            raise first
        results = [
            {
                "row": each.number,
                "result": each.skipped or ("entered" if batch.is_entered else "new"),
                "id": each.request.id if each.request and (each.skipped or batch.is_entered) else None,
                "type": each.filing and each.filing.type,
                "received_on": each.filing and each.filing.received_on,
            }
            for each in batch.rows
        ]
        return Response(EnteredRequestsSerializer({"results": results, "unused_columns": batch.unused}).data)
