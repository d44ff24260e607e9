from django.db import migrations, models

import governance.fields


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0005_lasting_decisions"),
        ("memories", "0003_undecided_memories"),
    ]

    operations = [
        migrations.AddField(
            model_name="block",
            name="cause",
            field=models.CharField(
                choices=[
                    ("forgotten", "Forgotten"),
                    ("declined", "Declined"),
                    ("not_shared", "Not to be shared"),
                ],
                default="forgotten",
            ),
        ),
        migrations.AddField(
            model_name="block",
            name="fingerprint",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="block",
            name="part_of",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="memory",
            name="paused_with",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="memory",
            name="standing_choice",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="tombstone",
            name="fingerprint",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="trace",
            name="held_query",
            field=governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True),
        ),
        migrations.AddIndex(
            model_name="tombstone",
            index=models.Index(
                condition=models.Q(("fingerprint__isnull", False)),
                fields=["tenant", "created_at"],
                name="tombstone_fingerprinted",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                condition=models.Q(("held_query__isnull", False)), fields=["tenant"], name="trace_held"
            ),
        ),
    ]
