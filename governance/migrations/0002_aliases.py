import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import audit.isolation
import governance.fields
import governance.tenancy


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Alias",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "type",
                    models.CharField(
                        choices=[("email", "Email address"), ("phone", "Phone number"), ("id", "Other id")]
                    ),
                ),
                ("value", governance.fields.EncryptedField(key=governance.fields.subjects_key)),
                ("lookup", models.BinaryField(db_index=True)),
                ("ended", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name_plural": "aliases",
                "ordering": ["created_at"],
            },
        ),
        migrations.AddField(
            model_name="subject",
            name="indexed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="subject",
            name="merged_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.UUIDField(), default=list, size=None
            ),
        ),
        migrations.AddIndex(
            model_name="subject",
            index=models.Index(
                condition=models.Q(("merged_ids", []), _negated=True),
                fields=["tenant"],
                name="subject_merged",
            ),
        ),
        migrations.AddIndex(
            model_name="subject",
            index=models.Index(
                condition=models.Q(("indexed", False)), fields=["tenant"], name="subject_to_index"
            ),
        ),
        migrations.AddField(
            model_name="alias",
            name="subject",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="aliases", to="governance.subject"
            ),
        ),
        migrations.AddField(
            model_name="alias",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                default=governance.tenancy.entered_tenant_id,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.AddConstraint(
            model_name="alias",
            constraint=audit.isolation.TenantIsolation(name="alias_isolation"),
        ),
        migrations.AddConstraint(
            model_name="alias",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended", False)), fields=("tenant", "lookup"), name="alias_once"
            ),
        ),
    ]
