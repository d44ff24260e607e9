from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0005_lasting_decisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="cursor",
            field=models.UUIDField(null=True),
        ),
    ]
