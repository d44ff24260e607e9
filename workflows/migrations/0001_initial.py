import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import audit.isolation
import governance.fields
import governance.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Incident",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("title", governance.fields.EncryptedField(key=governance.fields.records_key)),
                ("agent_id", models.UUIDField(null=True)),
                ("key_id", models.UUIDField(null=True)),
                (
                    "source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("user_statement", "Something a person said"),
                            ("user_setting", "A setting that a person chose"),
                            ("trusted_system", "A trusted system"),
                            ("model_inference", "A model’s guess"),
                            ("tool_output", "A tool’s output"),
                            ("document", "A document"),
                            ("import", "An import"),
                            ("portal", "The person, in the portal"),
                            ("staff", "Written by staff"),
                        ],
                    ),
                ),
                (
                    "source_ref",
                    governance.fields.EncryptedField(key=governance.fields.records_key, null=True),
                ),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField()),
                ("opened_by_id", models.UUIDField(null=True)),
                ("closed_at", models.DateTimeField(null=True)),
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
        ),
        migrations.CreateModel(
            name="IncidentItem",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "numbers",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveIntegerField(), size=None
                    ),
                ),
                ("derived", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("released", "Released"),
                            ("rolled_back", "Rolled back"),
                            ("deleted", "Deleted"),
                            ("overtaken", "Replaced or gone already"),
                        ],
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="workflows.incident",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
                    ),
                ),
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
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(fields=["tenant", "created_at", "id"], name="incident_by_time"),
        ),
        migrations.AddConstraint(
            model_name="incident",
            constraint=audit.isolation.TenantIsolation(name="incident_isolation"),
        ),
        migrations.AddConstraint(
            model_name="incidentitem",
            constraint=audit.isolation.TenantIsolation(name="incidentitem_isolation"),
        ),
        migrations.AddConstraint(
            model_name="incidentitem",
            constraint=models.UniqueConstraint(fields=("incident", "memory"), name="incident_item_once"),
        ),
    ]
