import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0002_near_matches"),
    ]

    operations = [
        migrations.AlterField(
            model_name="memory",
            name="restrictions",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    choices=[
                        ("suppressed", "Paused"),
                        ("withheld", "Withheld"),
                        ("quarantined", "Quarantined"),
                        ("undecided", "Waiting for a decision"),
                    ]
                ),
                default=list,
                size=None,
            ),
        ),
        migrations.AlterField(
            model_name="stage",
            name="restrictions",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    choices=[
                        ("suppressed", "Paused"),
                        ("withheld", "Withheld"),
                        ("quarantined", "Quarantined"),
                        ("undecided", "Waiting for a decision"),
                    ]
                ),
                default=list,
                size=None,
            ),
        ),
    ]
