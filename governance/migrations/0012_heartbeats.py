from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0011_mcp_sign_in"),
    ]

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                (
                    "part",
                    models.CharField(
                        choices=[
                            ("worker", "Worker"),
                            ("sealer", "Sealer"),
                            ("scheduled_backup", "Scheduled Backup"),
                            ("manual_backup", "Manual Backup"),
                        ],
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("seen_at", models.DateTimeField()),
                ("facts", models.JSONField(default=dict)),
            ],
        ),
    ]
