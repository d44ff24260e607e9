import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import audit.isolation


class Migration(migrations.Migration):
    dependencies = [("audit", "0002_functions")]

    operations = [
        migrations.RunSQL("SET LOCAL statement_timeout = 0", migrations.RunSQL.noop),
        migrations.AddIndex(
            "event", models.Index(fields=["resource_id", "action"], name="event_by_resource_action")
        ),
        migrations.RemoveIndex("event", "event_by_resource"),
        migrations.CreateModel(
            name="Appearance",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("tenant_id", models.UUIDField()),
                ("memory_id", models.UUIDField()),
                ("timestamp", models.DateTimeField()),
                ("action", models.CharField()),
                ("subject_id", models.UUIDField(null=True)),
                (
                    "event",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="appearances",
                        to="audit.event",
                    ),
                ),
                (
                    "given",
                    django.contrib.postgres.fields.ArrayField(base_field=models.PositiveIntegerField()),
                ),
            ],
            options={
                "constraints": [
                    audit.isolation.TenantIsolation(name="appearance_isolation"),
                    models.UniqueConstraint(
                        fields=("memory_id", "timestamp", "event"),
                        include=("tenant_id", "action", "subject_id", "given"),
                        name="appearance_once",
                    ),
                ],
            },
        ),
    ]
