from django.db import migrations, models

import governance.fields
import workflows.models.imports


class Migration(migrations.Migration):
    dependencies = [("workflows", "0012_taking_turns")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="reading",
            field=governance.fields.EncryptedField(key=workflows.models.imports.own_file_key, null=True),
        ),
        migrations.AlterField(
            model_name="import",
            name="status",
            field=models.CharField(
                choices=[
                    ("reading", "Being read"),
                    ("unreadable", "Could not be read"),
                    ("ready", "Not started"),
                    ("checking", "Dry run under way"),
                    ("checked", "Dry run done"),
                    ("running", "Importing"),
                    ("completed", "Done"),
                    ("cancelled", "Cancelled"),
                    ("abandoned", "Abandoned"),
                    ("overtaken", "Ended by an erasure"),
                ],
                default="ready",
            ),
        ),
    ]
