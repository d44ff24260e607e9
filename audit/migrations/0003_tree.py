import django.utils.timezone
from django.db import migrations, models

import audit.isolation


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0002_queue_for_sealing"),
    ]

    operations = [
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
