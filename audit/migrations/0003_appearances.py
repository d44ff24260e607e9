import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import audit.isolation


class Migration(migrations.Migration):
    dependencies = [("audit", "0002_functions")]

    operations = [
        migrations.CreateModel(
            name="Appearance",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("tenant_id", models.UUIDField()),
                ("memory_id", models.UUIDField()),
                ("timestamp", models.DateTimeField()),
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
                        fields=("memory_id", "timestamp", "event"), name="appearance_once"
                    ),
                ],
            },
        ),
    ]
