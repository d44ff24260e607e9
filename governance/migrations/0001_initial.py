import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import audit.isolation
import governance.fields
import governance.tenancy
from governance.migrating import FirstTables


class Migration(FirstTables):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("email", models.EmailField(max_length=254, unique=True)),
                ("name", models.CharField(blank=True, max_length=100)),
                ("vouched_for", models.BooleanField(default=False)),
                ("session_salt", models.UUIDField(default=uuid.uuid4)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Application",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slug", models.SlugField(db_index=False)),
            ],
        ),
        migrations.CreateModel(
            name="AppliedEntry",
            fields=[
                ("position", models.BigAutoField(primary_key=True, serialize=False)),
                ("entry_id", models.UUIDField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Owner",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("user", "Private"),
                            ("team", "Team"),
                            ("application", "Application"),
                            ("tenant", "Whole organisation"),
                            ("global", "Every organisation"),
                        ]
                    ),
                ),
                ("generation", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Subject",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lookup", models.BinaryField()),
                ("external_id", governance.fields.EncryptedField(key=governance.fields.own_key)),
                ("choices", governance.fields.EncryptedField(key=governance.fields.own_key, null=True)),
                (
                    "restricted_by",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("erased_at", models.DateTimeField(null=True)),
                ("afresh_since", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField()),
                ("is_demo", models.BooleanField(default=False)),
                ("self_approval", models.BooleanField(default=False)),
                ("needs_second_factor", models.BooleanField(default=False)),
                ("keys_need_approval", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="AccountLink",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("digest", models.BinaryField(unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slug", models.SlugField(db_index=False)),
                ("name", models.CharField()),
                (
                    "purposes",
                    django.contrib.postgres.fields.ArrayField(base_field=models.SlugField(), size=None),
                ),
                (
                    "sources",
                    django.contrib.postgres.fields.ArrayField(base_field=models.CharField(), size=None),
                ),
                (
                    "permissions",
                    django.contrib.postgres.fields.ArrayField(base_field=models.CharField(), size=None),
                ),
                (
                    "ceiling",
                    models.CharField(
                        choices=[
                            ("normal", "Everyday memories only"),
                            ("personal", "Also contact details"),
                            ("sensitive", "Also special categories, account and id numbers"),
                        ],
                        default="sensitive",
                    ),
                ),
                ("enabled", models.BooleanField(default=True)),
                (
                    "application",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="agents",
                        to="governance.application",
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
            managers=[
                ("before_entry", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Staff",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "roles",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("admin", "Admin"),
                                ("reviewer", "Reviewer"),
                                ("compliance", "Compliance"),
                                ("auditor", "Auditor"),
                            ]
                        ),
                        size=None,
                    ),
                ),
                (
                    "team_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "former_subject_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("wants_notices", models.BooleanField(default=True)),
                ("identity", models.CharField(blank=True)),
                ("removed_at", models.DateTimeField(null=True)),
                ("left_groups", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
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
            managers=[
                ("before_entry", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slug", models.SlugField(db_index=False)),
                ("name", models.CharField()),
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
            model_name="subject",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                default=governance.tenancy.entered_tenant_id,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.CreateModel(
            name="SecondApproval",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("key", "A new key"),
                            ("widening", "More reach for an agent"),
                            ("endpoint", "A new model endpoint"),
                            ("approver", "A new second approver"),
                            ("switch_off", "An end to second approvals for keys"),
                        ]
                    ),
                ),
                ("target_id", models.UUIDField()),
                ("additions", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("approved", "Approved"),
                            ("declined", "Declined"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="waiting",
                    ),
                ),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "asked_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.staff",
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.staff",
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
            name="Review",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField()),
                ("target_id", models.UUIDField(db_index=True)),
                ("item_id", models.UUIDField()),
                ("digest", models.CharField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Waiting"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="open",
                    ),
                ),
                (
                    "proposer_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "approver_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("noticed_at", models.DateTimeField(null=True)),
                ("decided_at", models.DateTimeField(null=True)),
                ("self_approved", models.BooleanField(default=False)),
                ("reason", governance.fields.EncryptedField(key=governance.fields.records_key, null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.owner"
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.staff",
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
            name="Purpose",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slug", models.SlugField(db_index=False)),
                ("name", models.CharField()),
                (
                    "basis",
                    models.CharField(
                        choices=[
                            ("legitimate_interest", "Legitimate interest"),
                            ("consent", "Consent"),
                            ("contract", "Contract"),
                        ]
                    ),
                ),
                ("retention_days", models.PositiveIntegerField()),
                ("is_default", models.BooleanField(default=False)),
                ("notice", models.TextField(blank=True)),
                ("notice_number", models.PositiveIntegerField(default=0)),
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
                "ordering": ["-is_default", "created_at", "slug"],
            },
        ),
        migrations.CreateModel(
            name="PortalLink",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.BinaryField(unique=True)),
                ("trace_id", models.UUIDField(null=True)),
                ("redeemed_at", models.DateTimeField(null=True)),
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
            managers=[
                ("before_entry", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="PolicyVersion",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                ("based_on", models.PositiveIntegerField(null=True)),
                ("rules", models.JSONField()),
                ("author_id", models.UUIDField(null=True)),
                ("activated_at", models.DateTimeField(null=True)),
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
            model_name="owner",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                default=governance.tenancy.entered_tenant_id,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                (
                    "basis",
                    models.CharField(
                        choices=[
                            ("legitimate_interest", "Legitimate interest"),
                            ("consent", "Consent"),
                            ("contract", "Contract"),
                        ]
                    ),
                ),
                ("retention_days", models.PositiveIntegerField()),
                (
                    "purpose",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="governance.purpose",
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
            name="ModelEndpoint",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("url", models.URLField(max_length=500)),
                ("model", models.CharField()),
                ("checks_conflicts", models.BooleanField(default=False)),
                ("awaits_approval", models.BooleanField(default=False)),
                ("api_key", governance.fields.EncryptedField(key=governance.fields.records_key, null=True)),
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
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField()),
                ("target_id", models.UUIDField(null=True)),
                ("correlation_id", models.CharField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("failed", "Failed"),
                            ("completed", "Done"),
                        ],
                        default="pending",
                    ),
                ),
                ("step", models.CharField(blank=True)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(null=True)),
                ("retries", models.PositiveIntegerField(default=0)),
                ("last_error", models.CharField(blank=True)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("claim", models.UUIDField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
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
            managers=[
                ("before_entry", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "roles",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("admin", "Admin"),
                                ("reviewer", "Reviewer"),
                                ("compliance", "Compliance"),
                                ("auditor", "Auditor"),
                            ]
                        ),
                        size=None,
                    ),
                ),
                (
                    "team_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("email", models.EmailField(max_length=254)),
                ("invited_by_id", models.UUIDField(null=True)),
                ("digest", models.BinaryField(unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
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
            managers=[
                ("before_entry", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="IdempotencyRecord",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("request_digest", models.BinaryField()),
                ("reply", models.BinaryField()),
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
            name="Hold",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject_id", models.UUIDField(null=True)),
                (
                    "subject_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                (
                    "memory_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("matter", governance.fields.EncryptedField(key=governance.fields.records_key)),
                (
                    "ground",
                    models.CharField(
                        choices=[
                            ("legal_claims", "Legal claims"),
                            ("legal_duty", "A legal duty"),
                            ("public_health", "Public health"),
                            ("archiving", "Archiving or research in the public interest"),
                            ("expression", "Freedom of expression and information"),
                        ]
                    ),
                ),
                ("reason", governance.fields.EncryptedField(key=governance.fields.records_key)),
                ("owner_id", models.UUIDField(null=True)),
                ("review_on", models.DateField()),
                ("placed_by_id", models.UUIDField(null=True)),
                ("released_at", models.DateTimeField(null=True)),
                ("released_by_id", models.UUIDField(null=True)),
                (
                    "release_reason",
                    governance.fields.EncryptedField(key=governance.fields.records_key, null=True),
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
            name="Departure",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lookup", models.BinaryField()),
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
            name="ConsentRecord",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject_id", models.UUIDField()),
                (
                    "act",
                    models.CharField(
                        choices=[
                            ("granted", "Agreed"),
                            ("withdrawn", "Withdrew consent"),
                            ("objected", "Objected"),
                            ("shared", "Agreed to share a memory"),
                            ("unshared", "Stopped sharing a memory"),
                        ]
                    ),
                ),
                ("categories", governance.fields.EncryptedField(key=governance.fields.records_key)),
                ("memory_id", models.UUIDField(null=True)),
                ("relayed_by_id", models.UUIDField(null=True)),
                (
                    "notice",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.notice",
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
        migrations.AddField(
            model_name="application",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                default=governance.tenancy.entered_tenant_id,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.BinaryField(unique=True)),
                ("hint", models.CharField()),
                (
                    "permissions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(), null=True, size=None
                    ),
                ),
                ("awaits_approval", models.BooleanField(default=False)),
                ("last_used_at", models.DateTimeField(null=True)),
                ("ends_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keys",
                        to="governance.agent",
                    ),
                ),
                (
                    "staff",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keys",
                        to="governance.staff",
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
            managers=[
                ("before_entry", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="AccessGrant",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject_id", models.UUIDField()),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("privacy_request", "To answer a privacy request"),
                            ("support", "To help with a problem"),
                            ("correction", "To correct a mistake"),
                            ("incident", "To look into a security incident"),
                            ("legal", "To meet a legal obligation"),
                        ]
                    ),
                ),
                ("case_id", models.UUIDField(null=True)),
                ("reason", governance.fields.EncryptedField(key=governance.fields.records_key)),
                ("minutes", models.PositiveIntegerField()),
                ("expires_at", models.DateTimeField()),
                (
                    "special",
                    models.CharField(
                        choices=[
                            ("not_asked", "Left out"),
                            ("waiting", "Waiting for a second approver"),
                            ("approved", "Included"),
                            ("declined", "Declined"),
                        ],
                        default="not_asked",
                    ),
                ),
                ("decided_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "decided_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.staff",
                    ),
                ),
                (
                    "staff",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grants",
                        to="governance.staff",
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
            name="TeamMember",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="governance.subject",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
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
            options={
                "constraints": [
                    audit.isolation.TenantIsolation(name="teammember_isolation"),
                    models.UniqueConstraint(fields=("team", "subject"), name="member_once"),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=audit.isolation.TenantIsolation(name="team_isolation"),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(fields=("tenant", "slug"), name="team_once"),
        ),
        migrations.AddIndex(
            model_name="subject",
            index=models.Index(
                condition=models.Q(("erased_at__isnull", False)),
                fields=["tenant", "lookup"],
                name="subject_leaving",
            ),
        ),
        migrations.AddIndex(
            model_name="subject",
            index=models.Index(fields=["tenant", "created_at", "id"], name="subject_by_time"),
        ),
        migrations.AddIndex(
            model_name="subject",
            index=models.Index(
                condition=models.Q(("restricted_by", []), _negated=True),
                fields=["tenant"],
                name="subject_restricted",
            ),
        ),
        migrations.AddConstraint(
            model_name="subject",
            constraint=audit.isolation.TenantIsolation(name="subject_isolation"),
        ),
        migrations.AddConstraint(
            model_name="subject",
            constraint=models.UniqueConstraint(
                condition=models.Q(("erased_at", None)), fields=("tenant", "lookup"), name="subject_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="staff",
            constraint=audit.isolation.TenantIsolation(name="staff_isolation", open_before_entry=True),
        ),
        migrations.AddConstraint(
            model_name="staff",
            constraint=models.UniqueConstraint(
                condition=models.Q(("removed_at", None)), fields=("tenant", "user"), name="staff_once"
            ),
        ),
        migrations.AddIndex(
            model_name="secondapproval",
            index=models.Index(fields=["tenant", "status", "created_at"], name="second_approval_by_status"),
        ),
        migrations.AddConstraint(
            model_name="secondapproval",
            constraint=audit.isolation.TenantIsolation(name="secondapproval_isolation"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["tenant", "status", "created_at", "id"], name="review_queue"),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=audit.isolation.TenantIsolation(name="review_isolation"),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "open")), fields=("target_id",), name="one_open_review"
            ),
        ),
        migrations.AddConstraint(
            model_name="purpose",
            constraint=audit.isolation.TenantIsolation(name="purpose_isolation"),
        ),
        migrations.AddConstraint(
            model_name="purpose",
            constraint=models.UniqueConstraint(fields=("tenant", "slug"), name="purpose_once"),
        ),
        migrations.AddConstraint(
            model_name="purpose",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_default", True)), fields=("tenant",), name="one_default_purpose"
            ),
        ),
        migrations.AddConstraint(
            model_name="portallink",
            constraint=audit.isolation.TenantIsolation(name="portallink_isolation", open_before_entry=True),
        ),
        migrations.AddConstraint(
            model_name="policyversion",
            constraint=audit.isolation.TenantIsolation(name="policyversion_isolation"),
        ),
        migrations.AddConstraint(
            model_name="policyversion",
            constraint=models.UniqueConstraint(fields=("tenant", "number"), name="policy_once"),
        ),
        migrations.AddIndex(
            model_name="owner",
            index=models.Index(fields=["tenant", "created_at"], name="owner_by_time"),
        ),
        migrations.AddConstraint(
            model_name="owner",
            constraint=audit.isolation.TenantIsolation(
                also_readable="id = '00000000-0000-4000-8000-000000000001'", name="owner_isolation"
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=audit.isolation.TenantIsolation(name="notice_isolation"),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(fields=("purpose", "number"), name="notice_once"),
        ),
        migrations.AddConstraint(
            model_name="modelendpoint",
            constraint=audit.isolation.TenantIsolation(name="modelendpoint_isolation"),
        ),
        migrations.AddConstraint(
            model_name="modelendpoint",
            constraint=models.UniqueConstraint(fields=("tenant",), name="one_model_endpoint"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("status__in", ["pending", "running", "waiting"])),
                fields=["due_at"],
                name="job_due",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["tenant", "created_at", "id"], name="job_by_time"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=audit.isolation.TenantIsolation(name="job_isolation", open_before_entry=True),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["pending", "running", "waiting"]), ("target_id", None)),
                fields=("tenant", "kind"),
                name="one_tenant_wide_job",
            ),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=audit.isolation.TenantIsolation(name="invitation_isolation", open_before_entry=True),
        ),
        migrations.AddIndex(
            model_name="idempotencyrecord",
            index=models.Index(fields=["tenant", "created_at"], name="idempotency_by_time"),
        ),
        migrations.AddConstraint(
            model_name="idempotencyrecord",
            constraint=audit.isolation.TenantIsolation(name="idempotencyrecord_isolation"),
        ),
        migrations.AddIndex(
            model_name="hold",
            index=models.Index(fields=["tenant", "created_at", "id"], name="hold_by_time"),
        ),
        migrations.AddIndex(
            model_name="hold",
            index=models.Index(
                condition=models.Q(("released_at", None)),
                fields=["tenant", "review_on"],
                name="hold_in_force",
            ),
        ),
        migrations.AddConstraint(
            model_name="hold",
            constraint=audit.isolation.TenantIsolation(name="hold_isolation"),
        ),
        migrations.AddIndex(
            model_name="departure",
            index=models.Index(fields=["tenant", "lookup"], name="departure_by_lookup"),
        ),
        migrations.AddConstraint(
            model_name="departure",
            constraint=audit.isolation.TenantIsolation(name="departure_isolation"),
        ),
        migrations.AddIndex(
            model_name="consentrecord",
            index=models.Index(fields=["subject_id", "created_at"], name="consent_by_subject"),
        ),
        migrations.AddConstraint(
            model_name="consentrecord",
            constraint=audit.isolation.TenantIsolation(name="consentrecord_isolation"),
        ),
        migrations.AddConstraint(
            model_name="application",
            constraint=audit.isolation.TenantIsolation(name="application_isolation"),
        ),
        migrations.AddConstraint(
            model_name="application",
            constraint=models.UniqueConstraint(fields=("tenant", "slug"), name="application_once"),
        ),
        migrations.AddConstraint(
            model_name="apikey",
            constraint=audit.isolation.TenantIsolation(name="apikey_isolation", open_before_entry=True),
        ),
        migrations.AddConstraint(
            model_name="apikey",
            constraint=models.CheckConstraint(
                condition=models.Q(("agent", None), ("staff", None), _connector="XOR"),
                name="key_has_one_holder",
            ),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=audit.isolation.TenantIsolation(name="agent_isolation", open_before_entry=True),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(fields=("tenant", "slug"), name="agent_once"),
        ),
        migrations.AddIndex(
            model_name="accessgrant",
            index=models.Index(fields=["staff", "subject_id", "expires_at"], name="grant_by_holder"),
        ),
        migrations.AddIndex(
            model_name="accessgrant",
            index=models.Index(fields=["tenant", "created_at", "id"], name="grant_by_time"),
        ),
        migrations.AddConstraint(
            model_name="accessgrant",
            constraint=audit.isolation.TenantIsolation(name="accessgrant_isolation"),
        ),
    ]
