import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import audit.isolation
import governance.tenancy


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0004_form_submissions"),
        ("workflows", "0006_lasting_decisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="connection",
            name="limits",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(), default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="connection",
            name="proven_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="connection",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="connection",
            name="test_failed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="errand",
            name="decided_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="errand",
            name="decision",
            field=models.CharField(
                blank=True,
                choices=[
                    ("include", "The request covers them"),
                    ("leave", "The request does not cover them"),
                ],
            ),
        ),
        migrations.AddField(
            model_name="errand",
            name="doubtful",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="errand",
            name="ids_asked",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="errand",
            name="limits",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(), default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="errand",
            name="newer",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="errand",
            name="result",
            field=models.CharField(
                choices=[
                    ("pending", "Under way"),
                    ("for_staff", "For staff to do"),
                    ("unreachable", "Trying again"),
                    ("remaining", "Still there"),
                    ("unverified", "Search not verified"),
                    ("needs_decision", "Needs a decision"),
                    ("held", "Under a hold"),
                    ("erased", "Erased"),
                    ("no_longer_listed", "No longer listed"),
                    ("copied", "Copied"),
                    ("nothing_found", "Nothing found"),
                    ("confirmed_by_staff", "Confirmed by staff"),
                    ("dropped", "No longer needed"),
                    ("left", "Left as it is"),
                ],
                default="pending",
            ),
        ),
        migrations.CreateModel(
            name="Refiling",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject_id", models.UUIDField()),
                ("subject_segment", models.PositiveSmallIntegerField()),
                ("counts", models.JSONField(default=dict)),
                ("last_time", models.DateTimeField(null=True)),
                ("last_id", models.UUIDField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "constraints": [audit.isolation.TenantIsolation(name="refiling_isolation")],
            },
        ),
    ]
