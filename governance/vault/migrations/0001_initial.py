import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Key",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("tenant_id", models.UUIDField()),
                ("wrapped", models.BinaryField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("destroyed_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="JournalEntry",
            fields=[
                ("position", models.BigAutoField(primary_key=True, serialize=False)),
                ("id", models.UUIDField(unique=True)),
                ("tenant_id", models.UUIDField()),
                ("kind", models.CharField(max_length=64)),
                ("target_id", models.UUIDField(db_index=True)),
                ("facts", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [models.Index(fields=["tenant_id", "kind", "position"], name="entry_by_kind")],
            },
        ),
        migrations.CreateModel(
            name="LogHead",
            fields=[
                ("origin", models.CharField(max_length=128, primary_key=True, serialize=False)),
                ("tenant_id", models.UUIDField()),
                ("number", models.PositiveIntegerField()),
                ("cause", models.CharField(blank=True, max_length=32)),
                ("checkpoint", models.TextField(blank=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "number"), name="log_head_once")
                ],
            },
        ),
    ]
