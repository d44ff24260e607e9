from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workflows", "0005_incident_items_outlast_erasure"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="purpose",
            field=models.SlugField(blank=True, db_index=False),
        ),
        migrations.AddField(
            model_name="session",
            name="summarised_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="purpose",
            field=models.SlugField(blank=True, db_index=False),
        ),
    ]
