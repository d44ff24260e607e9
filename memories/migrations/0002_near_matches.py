from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0003_near_matches"),
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="version",
            name="indexed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(
                condition=models.Q(("indexed", False)), fields=["tenant"], name="version_to_index"
            ),
        ),
    ]
