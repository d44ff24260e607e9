from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0008_rejections_and_stewards")]

    operations = [
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("restrictions", []), _negated=True),
                fields=["owner"],
                name="memory_restricted",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("last_number__gt", 1), ("status", "superseded"), _connector="OR"),
                fields=["owner"],
                name="memory_changed",
            ),
        ),
    ]
