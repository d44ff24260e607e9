import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import audit.isolation
import governance.tenancy


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0003_near_matches"),
        ("workflows", "0003_deadlines_again"),
    ]

    operations = [
        migrations.CreateModel(
            name="Viewing",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("staff_id", models.UUIDField()),
                (
                    "version_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="erasure",
            name="decide_by",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="erasure",
            name="merged_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.UUIDField(), default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="erasure",
            name="undecided_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.UUIDField(), default=list, size=None
            ),
        ),
        migrations.AlterField(
            model_name="erasure",
            name="step",
            field=models.CharField(
                choices=[
                    ("fence", "Waiting for writes in flight"),
                    ("shared", "Dealing with shared memories"),
                    ("withdraw", "Taking their memories out of use"),
                    ("rows", "Deleting their data"),
                    ("close", "Checking that nothing is left"),
                    ("key", "Destroying their key"),
                    ("confirm", "Looking again"),
                    ("receipt", "Signing the receipt"),
                    ("held", "Waiting for a hold to end"),
                    ("undecided", "Waiting for a decision on shared memories"),
                    ("done", "Done"),
                ],
                default="fence",
            ),
        ),
        migrations.AddIndex(
            model_name="erasure",
            index=models.Index(
                condition=models.Q(("undecided_ids", []), _negated=True),
                fields=["tenant"],
                name="erasure_undecided",
            ),
        ),
        migrations.AddField(
            model_name="viewing",
            name="request",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="workflows.privacyrequest",
            ),
        ),
        migrations.AddField(
            model_name="viewing",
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
            model_name="viewing",
            constraint=audit.isolation.TenantIsolation(name="viewing_isolation"),
        ),
        migrations.AddConstraint(
            model_name="viewing",
            constraint=models.UniqueConstraint(fields=("request", "staff_id"), name="viewing_once"),
        ),
    ]
