"""Gives keys an expiry, and makes the second approver the default for the tenants that exist."""

from datetime import timedelta
from typing import Any

from django.db import migrations, models
from django.utils import timezone


def apply_defaults(apps: Any, schema_editor: Any) -> None:
    def rows(label: str) -> Any:
        return apps.get_model(label)._base_manager.using(schema_editor.connection.alias)

    approved = rows("governance.SecondApproval").filter(status="approved")
    switched_off = approved.filter(kind="switch_off").values("tenant_id")
    rows("governance.Tenant").exclude(id__in=switched_off).update(keys_need_approval=True)

    keys = rows("governance.ApiKey")
    keys.exclude(staff=None).update(expires_at=timezone.now() + timedelta(days=90))
    for tenant_id in rows("governance.Tenant").values_list("id", flat=True):
        made = rows("audit.Event").filter(tenant_id=tenant_id, action="key.created", actor_type="staff")
        by_staff = keys.filter(id__in=made.values("resource_id"), staff=None, awaits_approval=False)
        by_staff.exclude(id__in=approved.values("target_id")).update(made_alone=True)


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
        ("governance", "0006_job_cursor"),
    ]

    operations = [
        migrations.AddField(
            model_name="apikey",
            name="expires_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="apikey",
            name="expiry_noticed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="apikey",
            name="made_alone",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="keys_need_approval",
            field=models.BooleanField(default=True),
        ),
        migrations.RunPython(apply_defaults, migrations.RunPython.noop),
    ]
