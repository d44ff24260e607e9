from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0002_aliases"),
    ]

    operations = [
        migrations.AddField(
            model_name="departure",
            name="own_lookup",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="subject",
            name="normal_lookup",
            field=models.BinaryField(null=True),
        ),
        migrations.AddIndex(
            model_name="subject",
            index=models.Index(
                condition=models.Q(("normal_lookup__isnull", False)),
                fields=["normal_lookup"],
                name="subject_by_normal_form",
            ),
        ),
    ]
