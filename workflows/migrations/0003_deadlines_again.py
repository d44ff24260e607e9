"""Works out the deadlines of open requests again, by the rules for each type and for proof of identity."""

from typing import Any

from django.db import migrations
from django.utils import timezone

from workflows.compliance.requests.deadlines import deadline
from workflows.models.privacy import Clock


def work_out_again(apps: Any, schema_editor: Any) -> None:
    requests = apps.get_model("workflows", "PrivacyRequest").objects.using(schema_editor.connection.alias)
    for request in requests.filter(status__in=["received", "running", "waiting"]):
        clock = Clock(
            request.regime,
            request.received_on,
            request.calendar,
            request.proof_received_on,
            request.paused_days,
            extended=request.extended_on is not None,
            request_type=request.type,
        )
        row = requests.filter(id=request.id)
        if (due_on := deadline(clock).due_on) != request.due_on:
            row.update(due_on=due_on, remind_at=timezone.now())
        checks = request.steps.filter(kind__in=["identity_confirmed", "identity_doubted"])
        if checks.order_by("created_at").values_list("kind", flat=True).last() == "identity_doubted":
            row.update(identity_confirmed_on=None)


class Migration(migrations.Migration):
    dependencies = [("workflows", "0002_near_matches")]

    operations = [migrations.RunPython(work_out_again, migrations.RunPython.noop)]
