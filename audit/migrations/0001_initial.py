import uuid

import django.utils.timezone
from django.db import migrations, models

import audit.isolation


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("schema_version", models.PositiveSmallIntegerField(default=1)),
                ("event_id", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("timestamp", models.DateTimeField(default=django.utils.timezone.now)),
                ("correlation_id", models.CharField()),
                ("tenant_id", models.UUIDField()),
                (
                    "actor_type",
                    models.CharField(
                        choices=[
                            ("agent", "An agent"),
                            ("staff", "Staff"),
                            ("person", "The person"),
                            ("system", "Memsteward"),
                        ]
                    ),
                ),
                ("actor_id", models.UUIDField(null=True)),
                ("actor_role", models.CharField(blank=True)),
                ("agent_id", models.UUIDField(null=True)),
                ("subject_id", models.UUIDField(null=True)),
                ("action", models.CharField()),
                ("resource_type", models.CharField(blank=True)),
                ("resource_id", models.UUIDField(null=True)),
                ("tool_name", models.CharField(blank=True)),
                ("model", models.CharField(blank=True)),
                ("input_reference", models.UUIDField(null=True)),
                (
                    "policy_decision",
                    models.CharField(
                        choices=[("allow", "Allowed"), ("hold", "Held"), ("deny", "Refused")], default="allow"
                    ),
                ),
                ("policy_version", models.PositiveIntegerField(null=True)),
                ("approval_id", models.UUIDField(null=True)),
                ("result", models.CharField(default="ok")),
                ("details", models.JSONField(default=dict)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant_id", "timestamp", "id"], name="event_by_time"),
                    models.Index(fields=["tenant_id", "action", "timestamp"], name="event_by_action"),
                    models.Index(fields=["subject_id", "timestamp"], name="event_by_subject"),
                    models.Index(fields=["actor_id", "timestamp"], name="event_by_actor"),
                    models.Index(fields=["resource_id"], name="event_by_resource"),
                    models.Index(fields=["correlation_id"], name="event_by_correlation"),
                ],
                "constraints": [audit.isolation.TenantIsolation(name="event_isolation")],
            },
        ),
        migrations.CreateModel(
            name="Leaf",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tenant_id",
                        "log",
                        "index",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("tenant_id", models.UUIDField()),
                ("log", models.PositiveIntegerField()),
                ("index", models.BigIntegerField()),
                ("event_id", models.UUIDField(db_index=True)),
                ("hash", models.BinaryField()),
                ("stamp", models.CharField()),
            ],
            options={
                "constraints": [audit.isolation.TenantIsolation(name="leaf_isolation")],
            },
        ),
        migrations.CreateModel(
            name="Log",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tenant_id", "number", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("tenant_id", models.UUIDField()),
                ("number", models.PositiveIntegerField()),
                ("origin", models.CharField()),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [audit.isolation.TenantIsolation(name="log_isolation")],
            },
        ),
        migrations.CreateModel(
            name="Node",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tenant_id",
                        "log",
                        "level",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("tenant_id", models.UUIDField()),
                ("log", models.PositiveIntegerField()),
                ("level", models.PositiveSmallIntegerField()),
                ("number", models.BigIntegerField()),
                ("hash", models.BinaryField()),
            ],
            options={
                "constraints": [audit.isolation.TenantIsolation(name="node_isolation")],
            },
        ),
        migrations.CreateModel(
            name="PendingEvent",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("tenant_id", models.UUIDField()),
            ],
            options={
                "indexes": [models.Index(fields=["tenant_id", "id"], name="pendingevent_by_tenant")],
                "constraints": [audit.isolation.TenantIsolation(name="pendingevent_isolation")],
            },
        ),
        migrations.CreateModel(
            name="Seal",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tenant_id",
                        "log",
                        "size",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("tenant_id", models.UUIDField()),
                ("log", models.PositiveIntegerField()),
                ("size", models.BigIntegerField()),
                ("checkpoint", models.TextField()),
                ("signed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [audit.isolation.TenantIsolation(name="seal_isolation")],
            },
        ),
    ]
