import uuid

import django.contrib.postgres.fields
import django.core.serializers.json
import django.db.models.deletion
import django.db.models.functions.comparison
import django.utils.timezone
from django.db import migrations, models

import audit.isolation
import governance.fields
import governance.tenancy
import workflows.models.connections
import workflows.models.imports
import workflows.models.packages
import workflows.models.threads
from governance.migrating import FirstTables


class Migration(FirstTables):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField()),
                ("kind", models.CharField()),
                ("settings", governance.fields.EncryptedField(key=governance.fields.records_key)),
                ("checked_at", models.DateTimeField(null=True)),
                ("problem", models.CharField(blank=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ContextTrace",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("session_id", models.UUIDField(null=True)),
                ("run_id", models.UUIDField(null=True)),
                ("strategy", models.CharField()),
                ("max_tokens", models.PositiveIntegerField()),
                ("tokens", models.PositiveIntegerField()),
                ("included", models.JSONField()),
                ("dropped", models.JSONField()),
                ("sources", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "trace",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="context",
                        to="memories.trace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DeskSettings",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "regime",
                    models.CharField(
                        choices=[("gdpr", "GDPR"), ("uk_gdpr", "UK GDPR"), ("ccpa", "CCPA")], default="gdpr"
                    ),
                ),
                ("calendar", models.CharField(blank=True)),
                ("time_zone", models.CharField(default="UTC")),
                ("contact", models.TextField(blank=True)),
                ("complaint_route", models.TextField(blank=True)),
                ("transfers", models.TextField(blank=True)),
                ("grace_hours", models.PositiveIntegerField(default=24)),
                ("erasure_waits_for_staff", models.BooleanField(default=False)),
                ("second_officer", models.BooleanField(default=False)),
                ("backup_days", models.PositiveIntegerField(default=35)),
                ("download_days", models.PositiveIntegerField(default=14)),
                ("record_months", models.PositiveIntegerField(default=24)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Errand",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField()),
                ("kind", models.CharField()),
                (
                    "result",
                    models.CharField(
                        choices=[
                            ("pending", "Under way"),
                            ("for_staff", "For staff to do"),
                            ("unreachable", "Trying again"),
                            ("remaining", "Still there"),
                            ("held", "Under a hold"),
                            ("erased", "Erased"),
                            ("no_longer_listed", "No longer listed"),
                            ("copied", "Copied"),
                            ("nothing_found", "Nothing found"),
                            ("confirmed_by_staff", "Confirmed by staff"),
                            ("dropped", "No longer needed"),
                        ],
                        default="pending",
                    ),
                ),
                ("found", models.PositiveIntegerField(null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("problem", models.CharField(blank=True)),
                ("settled_at", models.DateTimeField(null=True)),
                ("confirmed_by_id", models.UUIDField(null=True)),
                ("note", governance.fields.EncryptedField(default=str, key=governance.fields.records_key)),
                (
                    "connection",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="errands",
                        to="workflows.connection",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="Copy",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject_id", models.UUIDField(db_index=True, null=True)),
                ("item", governance.fields.EncryptedField(key=workflows.models.connections.copy_key)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "errand",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="copies",
                        to="workflows.errand",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "copies",
            },
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("agent_id", models.UUIDField()),
                (
                    "rating",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("positive", "Positive"),
                            ("negative", "Negative"),
                            ("very_negative", "Very Negative"),
                        ],
                    ),
                ),
                ("reason", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.CharField(
                        choices=[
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
                ("format", models.CharField()),
                ("encoding", models.CharField(blank=True)),
                ("uploaded_by_id", models.UUIDField(null=True)),
                ("key_id", models.UUIDField(null=True)),
                (
                    "survey",
                    governance.fields.EncryptedField(key=workflows.models.imports.own_file_key, null=True),
                ),
                (
                    "mapping",
                    governance.fields.EncryptedField(key=workflows.models.imports.own_file_key, null=True),
                ),
                ("rows", models.PositiveIntegerField(default=0)),
                ("dry_run", models.BooleanField(default=False)),
                ("counts", models.JSONField(default=dict)),
                ("next_page", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(null=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportedRow",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.BinaryField()),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.owner",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportForecast",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slot", models.BinaryField()),
                ("gist", models.BinaryField()),
                ("observed_at", models.DateTimeField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="forecasts",
                        to="workflows.import",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportPage",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                ("records", governance.fields.EncryptedField(key=workflows.models.imports.uploads_key)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pages",
                        to="workflows.import",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportRefusal",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("row", models.PositiveIntegerField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("stored", "Stored"),
                            ("duplicate", "Duplicate"),
                            ("pending_review", "Pending Review"),
                            ("pending_consent", "Pending Consent"),
                            ("outdated", "Outdated"),
                            ("rejected", "Rejected"),
                        ]
                    ),
                ),
                ("code", models.CharField()),
                ("message", models.CharField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="refusals",
                        to="workflows.import",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Incident",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("title", governance.fields.EncryptedField(key=governance.fields.records_key)),
                ("agent_id", models.UUIDField(null=True)),
                ("key_id", models.UUIDField(null=True)),
                (
                    "source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("user_statement", "Something a person said"),
                            ("user_setting", "A setting that a person chose"),
                            ("trusted_system", "A trusted system"),
                            ("model_inference", "A model’s guess"),
                            ("tool_output", "A tool’s output"),
                            ("document", "A document"),
                            ("import", "An import"),
                            ("portal", "The person, in the portal"),
                            ("privacy_request", "The person, in a privacy request"),
                            ("staff", "Written by staff"),
                        ],
                    ),
                ),
                (
                    "source_ref",
                    governance.fields.EncryptedField(key=governance.fields.records_key, null=True),
                ),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField()),
                ("opened_by_id", models.UUIDField(null=True)),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IncidentItem",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "numbers",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveIntegerField(), size=None
                    ),
                ),
                ("derived", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("released", "Released"),
                            ("rolled_back", "Rolled back"),
                            ("deleted", "Deleted"),
                            ("overtaken", "Replaced or gone already"),
                        ],
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="workflows.incident",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Package",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("access", "Everything we hold"),
                            ("portability", "What you gave us, to take elsewhere"),
                        ]
                    ),
                ),
                (
                    "outside",
                    governance.fields.EncryptedField(default=list, key=governance.fields.subjects_key),
                ),
                ("generation", models.BigIntegerField(null=True)),
                ("mentions", models.PositiveIntegerField(default=0)),
                ("special", models.BooleanField(default=False)),
                ("size", models.BigIntegerField(default=0)),
                ("expires_at", models.DateTimeField()),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PackagePart",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                ("data", workflows.models.packages.BytesField(key=governance.fields.subjects_key)),
                (
                    "package",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="workflows.package",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pass",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("aim", models.CharField(choices=[("scan", "Scan"), ("import", "Import")])),
                ("stale_days", models.PositiveIntegerField(null=True)),
                ("purpose", models.SlugField(blank=True, db_index=False)),
                ("cursor", governance.fields.EncryptedField(key=governance.fields.records_key, null=True)),
                ("counts", models.JSONField(default=dict)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("problem", models.CharField(blank=True)),
                ("stopped", models.BooleanField(default=False)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passes",
                        to="workflows.connection",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "passes",
            },
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reference", governance.fields.EncryptedField(key=governance.fields.records_key)),
                (
                    "reasons",
                    django.contrib.postgres.fields.ArrayField(base_field=models.CharField(), size=None),
                ),
                (
                    "types",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(), default=list, size=None
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="workflows.pass",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PrivacyRequest",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("access", "Access"),
                            ("portability", "Portability"),
                            ("correction", "Correction"),
                            ("restriction", "Restriction"),
                            ("objection", "Objection"),
                            ("erasure", "Erasure"),
                        ]
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("received", "Received"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("completed", "Completed"),
                            ("refused", "Refused"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="received",
                    ),
                ),
                (
                    "channel",
                    models.CharField(
                        choices=[("portal", "The portal"), ("api", "An agent"), ("staff", "Staff")]
                    ),
                ),
                ("filed_by_id", models.UUIDField(null=True)),
                ("subject_id", models.UUIDField(null=True)),
                ("lookup", models.BinaryField()),
                ("stranger", governance.fields.EncryptedField(key=governance.fields.records_key, null=True)),
                (
                    "reference",
                    governance.fields.EncryptedField(default=str, key=governance.fields.records_key),
                ),
                (
                    "purposes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.SlugField(), default=list, size=None
                    ),
                ),
                (
                    "regime",
                    models.CharField(choices=[("gdpr", "GDPR"), ("uk_gdpr", "UK GDPR"), ("ccpa", "CCPA")]),
                ),
                ("calendar", models.CharField(blank=True)),
                ("received_on", models.DateField()),
                ("acknowledged_on", models.DateField(null=True)),
                ("identity_confirmed_on", models.DateField(null=True)),
                ("clarification_asked_on", models.DateField(null=True)),
                ("paused_days", models.PositiveIntegerField(default=0)),
                ("extended_on", models.DateField(null=True)),
                ("due_on", models.DateField()),
                ("remind_at", models.DateTimeField(null=True)),
                (
                    "approver_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("runs_at", models.DateTimeField(null=True)),
                ("lifts_at", models.DateTimeField(null=True)),
                ("lifted_at", models.DateTimeField(null=True)),
                ("nothing_held", models.BooleanField(default=False)),
                (
                    "ground",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("identity", "Identity could not be confirmed"),
                            ("unfounded", "The request is manifestly unfounded"),
                            ("excessive", "The request is excessive"),
                            ("others_rights", "It would harm the rights of others"),
                            ("accurate", "The data is accurate"),
                            ("overriding", "There are compelling grounds that override it"),
                            ("exemption", "A legal duty or exemption applies"),
                        ],
                    ),
                ),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="package",
            name="request",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="workflows.privacyrequest",
            ),
        ),
        migrations.CreateModel(
            name="MentionSearch",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("names", governance.fields.EncryptedField(key=governance.fields.subjects_key)),
                ("in_global", models.BooleanField(default=False)),
                ("last_time", models.DateTimeField(null=True)),
                ("last_id", models.UUIDField(null=True)),
                ("searched", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField()),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "request",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workflows.privacyrequest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner_id", models.UUIDField(db_index=True)),
                ("version_id", models.UUIDField()),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[("include", "Included"), ("redact", "Redacted"), ("leave_out", "Left out")],
                    ),
                ),
                ("hidden", models.JSONField(default=list)),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "request",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="workflows.privacyrequest",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="errand",
            name="request",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workflows.privacyrequest"
            ),
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject_id", models.UUIDField(null=True)),
                (
                    "step",
                    models.CharField(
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
                            ("done", "Done"),
                        ],
                        default="fence",
                    ),
                ),
                ("table", models.CharField(blank=True)),
                ("counts", models.JSONField(default=dict)),
                ("remaining", models.PositiveIntegerField(default=0)),
                (
                    "erased_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "trimmed_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "hold_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("key_destroyed_at", models.DateTimeField(null=True)),
                ("receipt", models.TextField(blank=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "request",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workflows.privacyrequest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RequestStep",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("received", "Received"),
                            ("amended", "Particulars corrected"),
                            ("acknowledged", "Acknowledged"),
                            ("identity_confirmed", "Identity confirmed"),
                            ("identity_doubted", "Identity not confirmed"),
                            ("asked", "Clarification asked for"),
                            ("clarified", "Clarified"),
                            ("extended", "Extended"),
                            ("noted", "Note added"),
                            ("endorsed", "First of two approvals"),
                            ("started", "Started"),
                            ("waiting", "Waiting"),
                            ("corrected", "A memory corrected"),
                            ("removed", "A memory deleted"),
                            ("completed", "Completed"),
                            ("refused", "Refused"),
                            ("cancelled", "Cancelled"),
                            ("downloaded", "Package downloaded"),
                            ("lifting", "Notice given that the restriction ends"),
                            ("lifted", "Restriction lifted"),
                        ]
                    ),
                ),
                (
                    "actor_type",
                    models.CharField(
                        choices=[
                            ("agent", "An agent"),
                            ("staff", "Staff"),
                            ("person", "The person"),
                            ("system", "Memsteward"),
                        ]
                    ),
                ),
                ("actor_id", models.UUIDField(null=True)),
                ("words", governance.fields.EncryptedField(default=str, key=governance.fields.records_key)),
                (
                    "request",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="workflows.privacyrequest",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("memory_id", models.UUIDField()),
                (
                    "choice",
                    models.CharField(
                        choices=[
                            ("erase", "Erase it"),
                            ("rewrite", "Rewrite it, to be approved again"),
                            ("keep", "Keep it"),
                        ]
                    ),
                ),
                (
                    "ground",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("anonymous", "It says nothing about anyone"),
                            ("legal_claims", "Legal claims"),
                            ("legal_duty", "A legal duty"),
                            ("public_health", "Public health"),
                            ("archiving", "Archiving or research in the public interest"),
                            ("expression", "Freedom of expression and information"),
                        ],
                    ),
                ),
                ("reason", governance.fields.EncryptedField(default=str, key=governance.fields.records_key)),
                ("replacement_id", models.UUIDField(null=True)),
                ("decided_by_id", models.UUIDField(null=True)),
                (
                    "request",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workflows.privacyrequest",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner_id", models.UUIDField()),
                ("agent_id", models.UUIDField()),
                ("workflow", models.CharField()),
                ("correlation_id", models.CharField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("failed", "Failed"),
                            ("completed", "Completed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("awaits_approval", models.BooleanField(default=False)),
                ("current_step", models.CharField(blank=True)),
                ("retries", models.PositiveIntegerField(default=0)),
                ("max_retries", models.PositiveIntegerField()),
                ("actor", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("resource", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                (
                    "external_id",
                    governance.fields.EncryptedField(key=governance.fields.owners_key, null=True),
                ),
                ("external_digest", models.BinaryField(null=True)),
                ("checkpoint", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("result", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("last_error", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("redacted", models.BooleanField(default=False)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("timeout_at", models.DateTimeField()),
                ("timed_out", models.BooleanField(default=False)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.subject",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner_id", models.UUIDField()),
                ("tool", models.CharField()),
                ("resource", governance.fields.EncryptedField(key=governance.fields.owners_key)),
                ("arguments", governance.fields.EncryptedField(key=governance.fields.owners_key)),
                ("note", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("expires_at", models.DateTimeField()),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("used_at", models.DateTimeField(null=True)),
                ("call_id", models.UUIDField(null=True)),
                (
                    "review",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.review"
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.subject",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approvals",
                        to="workflows.run",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("agent_id", models.UUIDField()),
                ("purpose", models.SlugField(db_index=False)),
                ("name", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                ("name_digest", models.BinaryField(null=True)),
                ("is_clean", models.BooleanField(default=False)),
                ("last_position", models.PositiveIntegerField(default=0)),
                ("turn_count", models.PositiveIntegerField(default=0)),
                ("size", models.PositiveIntegerField(default=0)),
                ("active_at", models.DateTimeField()),
                ("kept_until", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
                ("extraction_id", models.UUIDField(null=True)),
                ("summary", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                ("summary_through", models.PositiveIntegerField(default=0)),
                ("summary_model", models.CharField(blank=True)),
                (
                    "subject",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.subject",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SessionValue",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("removed_at", models.DateTimeField(null=True)),
                ("name", governance.fields.EncryptedField(key=governance.fields.subjects_key)),
                ("name_digest", models.BinaryField()),
                ("value", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                ("redacted", models.BooleanField(default=False)),
                ("updated_at", models.DateTimeField()),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workflows.session"
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.BinaryField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workflows.pass",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Statement",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("words", governance.fields.EncryptedField(key=governance.fields.subjects_key)),
                (
                    "step",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workflows.requeststep",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner_id", models.UUIDField()),
                ("position", models.PositiveIntegerField()),
                ("name", models.CharField()),
                (
                    "status",
                    models.CharField(
                        choices=[("running", "Started"), ("completed", "Completed"), ("failed", "Failed")]
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=1)),
                ("output", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("error", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "compensation",
                    governance.fields.EncryptedField(key=governance.fields.owners_key, null=True),
                ),
                (
                    "undo",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("pending", "To be undone"),
                            ("done", "Undone"),
                            ("failed", "Could not be undone"),
                        ],
                    ),
                ),
                ("undo_error", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="workflows.run",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.subject",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Superseded",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner_id", models.UUIDField()),
                ("content", governance.fields.EncryptedField(key=governance.fields.owners_key)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workflows.run"
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.subject",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Thread",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("agent_id", models.UUIDField()),
                ("name", governance.fields.EncryptedField(key=governance.fields.subjects_key)),
                ("lookup", models.BinaryField(null=True)),
                ("active_at", models.DateTimeField()),
                ("kept_until", models.DateTimeField()),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ThreadCheckpoint",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("namespace_digest", models.BinaryField()),
                ("checkpoint", models.CharField(db_collation="C")),
                ("data", workflows.models.threads.BytesField(key=governance.fields.subjects_key)),
                ("size", models.PositiveIntegerField()),
                ("namespace", governance.fields.EncryptedField(key=governance.fields.subjects_key)),
                ("parent", models.CharField(blank=True)),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workflows.thread",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ThreadWrite",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("namespace_digest", models.BinaryField()),
                ("checkpoint", models.CharField(db_collation="C")),
                ("data", workflows.models.threads.BytesField(key=governance.fields.subjects_key)),
                ("size", models.PositiveIntegerField()),
                ("slot_digest", models.BinaryField()),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workflows.thread",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ToolCall",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner_id", models.UUIDField()),
                ("agent_id", models.UUIDField()),
                ("correlation_id", models.CharField()),
                ("tool", models.CharField()),
                ("resource", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("arguments", governance.fields.EncryptedField(key=governance.fields.owners_key)),
                ("approval_id", models.UUIDField(null=True)),
                ("breach", models.CharField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("started", "No result reported"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                        ],
                        default="started",
                    ),
                ),
                ("output", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="workflows.run",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.subject",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="ToolRule",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("tool", models.CharField()),
                (
                    "effect",
                    models.CharField(
                        choices=[
                            ("allow", "Allow"),
                            ("approval_required", "Approval required"),
                            ("deny", "Deny"),
                        ]
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.agent",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="governance.team",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("removed_at", models.DateTimeField(null=True)),
                ("position", models.PositiveIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("user", "Person"),
                            ("assistant", "Assistant"),
                            ("tool", "Tool"),
                            ("system", "System"),
                            ("developer", "Developer"),
                        ]
                    ),
                ),
                ("content", governance.fields.EncryptedField(key=governance.fields.subjects_key)),
                ("whole", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                ("item", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                ("tool", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                ("ref", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                (
                    "citations",
                    governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True),
                ),
                ("approval_id", models.UUIDField(null=True)),
                ("said_at", models.DateTimeField()),
                ("size", models.PositiveIntegerField()),
                ("trimmed", models.BooleanField(default=False)),
                ("redacted", models.BooleanField(default=False)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workflows.session",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("log", models.PositiveIntegerField(default=0)),
                ("index", models.BigIntegerField(default=0)),
                ("checked", models.BigIntegerField(default=0)),
                ("finished_at", models.DateTimeField(null=True)),
                ("finding", models.JSONField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField()),
                ("url", models.URLField(max_length=500)),
                (
                    "topics",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("deletions", "Deletions, expiries and erasures"),
                                ("corrections", "Corrections"),
                                ("restrictions", "Restrictions, pauses and consent"),
                                ("reviews", "Reviews and approvals"),
                                ("waiting", "Items that wait for a person"),
                                ("requests", "Privacy requests"),
                                ("checkpoints", "Checkpoints of the audit log, and its alarms"),
                            ]
                        ),
                        size=None,
                    ),
                ),
                ("enabled", models.BooleanField(default=True)),
                ("secret", governance.fields.EncryptedField(key=governance.fields.records_key)),
                (
                    "old_secret",
                    governance.fields.EncryptedField(key=governance.fields.records_key, null=True),
                ),
                ("old_secret_until", models.DateTimeField(null=True)),
                ("cursor", models.CharField()),
                ("checkpoint_at", models.DateTimeField(null=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("rests_until", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("message", models.JSONField()),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Waiting"), ("delivered", "Delivered"), ("failed", "Given up")],
                        default="pending",
                    ),
                ),
                ("attempts", models.JSONField(default=list)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("queued_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="workflows.webhook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Census",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("figures", models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        default=governance.tenancy.entered_tenant_id,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    audit.isolation.TenantIsolation(name="census_isolation"),
                    models.UniqueConstraint(fields=("tenant",), name="census_once"),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="connection",
            constraint=audit.isolation.TenantIsolation(name="connection_isolation"),
        ),
        migrations.AddConstraint(
            model_name="contexttrace",
            constraint=audit.isolation.TenantIsolation(name="contexttrace_isolation"),
        ),
        migrations.AddConstraint(
            model_name="desksettings",
            constraint=audit.isolation.TenantIsolation(name="desksettings_isolation"),
        ),
        migrations.AddConstraint(
            model_name="desksettings",
            constraint=models.UniqueConstraint(fields=("tenant",), name="desk_settings_once"),
        ),
        migrations.AddConstraint(
            model_name="copy",
            constraint=audit.isolation.TenantIsolation(name="copy_isolation"),
        ),
        migrations.AddIndex(
            model_name="feedback",
            index=models.Index(fields=["tenant"], name="feedback_by_tenant"),
        ),
        migrations.AddConstraint(
            model_name="feedback",
            constraint=audit.isolation.TenantIsolation(name="feedback_isolation"),
        ),
        migrations.AddIndex(
            model_name="import",
            index=models.Index(fields=["tenant", "created_at", "id"], name="import_by_time"),
        ),
        migrations.AddIndex(
            model_name="import",
            index=models.Index(
                condition=models.Q(("key_id__isnull", False)),
                fields=["tenant", "updated_at"],
                name="import_open",
            ),
        ),
        migrations.AddConstraint(
            model_name="import",
            constraint=audit.isolation.TenantIsolation(name="import_isolation"),
        ),
        migrations.AddConstraint(
            model_name="importedrow",
            constraint=audit.isolation.TenantIsolation(name="importedrow_isolation"),
        ),
        migrations.AddConstraint(
            model_name="importedrow",
            constraint=models.UniqueConstraint(fields=("owner", "digest"), name="imported_once"),
        ),
        migrations.AddConstraint(
            model_name="importforecast",
            constraint=audit.isolation.TenantIsolation(name="importforecast_isolation"),
        ),
        migrations.AddConstraint(
            model_name="importforecast",
            constraint=models.UniqueConstraint(fields=("upload", "slot"), name="forecast_once"),
        ),
        migrations.AddConstraint(
            model_name="importpage",
            constraint=audit.isolation.TenantIsolation(name="importpage_isolation"),
        ),
        migrations.AddConstraint(
            model_name="importpage",
            constraint=models.UniqueConstraint(fields=("upload", "number"), name="page_once"),
        ),
        migrations.AddIndex(
            model_name="importrefusal",
            index=models.Index(fields=["upload", "created_at", "id"], name="refusal_in_order"),
        ),
        migrations.AddConstraint(
            model_name="importrefusal",
            constraint=audit.isolation.TenantIsolation(name="importrefusal_isolation"),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(fields=["tenant", "created_at", "id"], name="incident_by_time"),
        ),
        migrations.AddConstraint(
            model_name="incident",
            constraint=audit.isolation.TenantIsolation(name="incident_isolation"),
        ),
        migrations.AddConstraint(
            model_name="incidentitem",
            constraint=audit.isolation.TenantIsolation(name="incidentitem_isolation"),
        ),
        migrations.AddConstraint(
            model_name="incidentitem",
            constraint=models.UniqueConstraint(fields=("incident", "memory"), name="incident_item_once"),
        ),
        migrations.AddConstraint(
            model_name="packagepart",
            constraint=audit.isolation.TenantIsolation(name="packagepart_isolation"),
        ),
        migrations.AddConstraint(
            model_name="packagepart",
            constraint=models.UniqueConstraint(fields=("package", "number"), name="part_once"),
        ),
        migrations.AddConstraint(
            model_name="pass",
            constraint=audit.isolation.TenantIsolation(name="pass_isolation"),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(fields=["run", "created_at", "id"], name="flag_by_pass"),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=audit.isolation.TenantIsolation(name="flag_isolation"),
        ),
        migrations.AddIndex(
            model_name="privacyrequest",
            index=models.Index(fields=["tenant", "created_at", "id"], name="request_by_time"),
        ),
        migrations.AddIndex(
            model_name="privacyrequest",
            index=models.Index(
                condition=models.Q(("status__in", ("received", "running", "waiting"))),
                fields=["tenant", "due_on"],
                name="request_open",
            ),
        ),
        migrations.AddIndex(
            model_name="privacyrequest",
            index=models.Index(fields=["tenant", "closed_at"], name="request_by_closing"),
        ),
        migrations.AddIndex(
            model_name="privacyrequest",
            index=models.Index(
                condition=models.Q(("lifted_at", None), ("lifts_at__isnull", False)),
                fields=["tenant", "lifts_at"],
                name="request_to_lift",
            ),
        ),
        migrations.AddIndex(
            model_name="privacyrequest",
            index=models.Index(fields=["subject_id"], name="request_by_subject"),
        ),
        migrations.AddIndex(
            model_name="privacyrequest",
            index=models.Index(fields=["tenant", "lookup"], name="request_by_lookup"),
        ),
        migrations.AddConstraint(
            model_name="privacyrequest",
            constraint=audit.isolation.TenantIsolation(name="privacyrequest_isolation"),
        ),
        migrations.AddIndex(
            model_name="package",
            index=models.Index(fields=["tenant", "expires_at"], name="package_by_expiry"),
        ),
        migrations.AddConstraint(
            model_name="package",
            constraint=audit.isolation.TenantIsolation(name="package_isolation"),
        ),
        migrations.AddConstraint(
            model_name="mentionsearch",
            constraint=audit.isolation.TenantIsolation(name="mentionsearch_isolation"),
        ),
        migrations.AddConstraint(
            model_name="mention",
            constraint=audit.isolation.TenantIsolation(name="mention_isolation"),
        ),
        migrations.AddConstraint(
            model_name="mention",
            constraint=models.UniqueConstraint(fields=("request", "version_id"), name="mention_once"),
        ),
        migrations.AddConstraint(
            model_name="errand",
            constraint=audit.isolation.TenantIsolation(name="errand_isolation"),
        ),
        migrations.AddIndex(
            model_name="erasure",
            index=models.Index(
                condition=models.Q(("hold_ids", []), _negated=True),
                fields=["tenant"],
                name="erasure_under_hold",
            ),
        ),
        migrations.AddConstraint(
            model_name="erasure",
            constraint=audit.isolation.TenantIsolation(name="erasure_isolation"),
        ),
        migrations.AddConstraint(
            model_name="requeststep",
            constraint=audit.isolation.TenantIsolation(name="requeststep_isolation"),
        ),
        migrations.AddConstraint(
            model_name="ruling",
            constraint=audit.isolation.TenantIsolation(name="ruling_isolation"),
        ),
        migrations.AddConstraint(
            model_name="ruling",
            constraint=models.UniqueConstraint(fields=("request", "memory_id"), name="ruling_once"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["tenant", "created_at", "id"], name="run_by_time"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                models.F("tenant"),
                django.db.models.functions.comparison.Coalesce("finished_at", "timeout_at"),
                name="run_by_end",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("finished_at", None)),
                fields=["tenant", "timeout_at"],
                name="run_unfinished",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=audit.isolation.TenantIsolation(name="run_isolation"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                fields=("external_digest", "agent_id", "owner_id"), name="run_external_id_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=audit.isolation.TenantIsolation(name="approval_isolation"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["tenant", "active_at", "id"], name="session_by_activity"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["tenant", "kept_until"], name="session_by_expiry"),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=audit.isolation.TenantIsolation(name="session_isolation"),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(fields=("subject", "name_digest"), name="session_name_once"),
        ),
        migrations.AddIndex(
            model_name="sessionvalue",
            index=models.Index(
                condition=models.Q(("removed_at__isnull", False)),
                fields=["tenant"],
                name="sessionvalue_removed",
            ),
        ),
        migrations.AddConstraint(
            model_name="sessionvalue",
            constraint=audit.isolation.TenantIsolation(name="sessionvalue_isolation"),
        ),
        migrations.AddConstraint(
            model_name="sessionvalue",
            constraint=models.UniqueConstraint(
                condition=models.Q(("removed_at", None)), fields=("session", "name_digest"), name="value_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="sighting",
            constraint=audit.isolation.TenantIsolation(name="sighting_isolation"),
        ),
        migrations.AddConstraint(
            model_name="sighting",
            constraint=models.UniqueConstraint(fields=("run", "digest"), name="sighting_once"),
        ),
        migrations.AddConstraint(
            model_name="statement",
            constraint=audit.isolation.TenantIsolation(name="statement_isolation"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=audit.isolation.TenantIsolation(name="step_isolation"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("run", "name"), name="step_once"),
        ),
        migrations.AddConstraint(
            model_name="superseded",
            constraint=audit.isolation.TenantIsolation(name="superseded_isolation"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(fields=["tenant", "active_at"], name="thread_by_activity"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(fields=["tenant", "kept_until"], name="thread_by_expiry"),
        ),
        migrations.AddConstraint(
            model_name="thread",
            constraint=audit.isolation.TenantIsolation(name="thread_isolation"),
        ),
        migrations.AddConstraint(
            model_name="thread",
            constraint=models.UniqueConstraint(fields=("lookup", "subject"), name="thread_once"),
        ),
        migrations.AddConstraint(
            model_name="threadcheckpoint",
            constraint=audit.isolation.TenantIsolation(name="threadcheckpoint_isolation"),
        ),
        migrations.AddConstraint(
            model_name="threadcheckpoint",
            constraint=models.UniqueConstraint(
                fields=("thread", "checkpoint", "namespace_digest"), name="thread_checkpoint_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="threadwrite",
            constraint=audit.isolation.TenantIsolation(name="threadwrite_isolation"),
        ),
        migrations.AddConstraint(
            model_name="threadwrite",
            constraint=models.UniqueConstraint(
                fields=("thread", "checkpoint", "namespace_digest", "slot_digest"), name="thread_write_once"
            ),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(("run", None)), fields=["tenant", "created_at"], name="call_without_run"
            ),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=audit.isolation.TenantIsolation(name="toolcall_isolation"),
        ),
        migrations.AddConstraint(
            model_name="toolrule",
            constraint=audit.isolation.TenantIsolation(name="toolrule_isolation"),
        ),
        migrations.AddConstraint(
            model_name="toolrule",
            constraint=models.UniqueConstraint(
                fields=("tenant", "agent", "tool"), name="tool_rule_once", nulls_distinct=False
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("removed_at__isnull", False)), fields=["tenant"], name="turn_removed"
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=audit.isolation.TenantIsolation(name="turn_isolation"),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("session", "position"), name="turn_once"),
        ),
        migrations.AddIndex(
            model_name="verification",
            index=models.Index(fields=["tenant", "created_at", "id"], name="verification_by_time"),
        ),
        migrations.AddConstraint(
            model_name="verification",
            constraint=audit.isolation.TenantIsolation(name="verification_isolation"),
        ),
        migrations.AddConstraint(
            model_name="verification",
            constraint=models.UniqueConstraint(
                condition=models.Q(("finished_at", None)),
                fields=("tenant",),
                name="one_verification_at_a_time",
            ),
        ),
        migrations.AddIndex(
            model_name="webhook",
            index=models.Index(fields=["tenant", "created_at", "id"], name="webhook_by_time"),
        ),
        migrations.AddConstraint(
            model_name="webhook",
            constraint=audit.isolation.TenantIsolation(name="webhook_isolation"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["webhook", "created_at", "id"], name="delivery_by_time"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["tenant", "status", "queued_at"], name="delivery_by_age"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("status", "pending")), fields=["webhook", "due_at"], name="delivery_due"
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=audit.isolation.TenantIsolation(name="delivery_isolation"),
        ),
    ]
