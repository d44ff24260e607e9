import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import audit.isolation
import governance.fields
import governance.tenancy
import memories.content
import memories.models.memories
from governance.migrating import FirstTables


class Migration(FirstTables):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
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
                ("purpose", models.SlugField(db_index=False)),
                ("origin_tenant_id", models.UUIDField()),
                ("key_digest", models.BinaryField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_review", "Waiting for review"),
                            ("pending_consent", "Waiting for consent"),
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("rejected", "Rejected"),
                            ("expired", "Expired"),
                        ]
                    ),
                ),
                (
                    "restrictions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("suppressed", "Paused"),
                                ("withheld", "Withheld"),
                                ("quarantined", "Quarantined"),
                            ]
                        ),
                        default=list,
                        size=None,
                    ),
                ),
                ("last_number", models.PositiveIntegerField(default=0)),
                ("expires_at", models.DateTimeField()),
                ("generation", models.BigIntegerField(default=0)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("valid_until", models.DateTimeField(null=True)),
                ("asked_at", models.DateTimeField(null=True)),
                ("deleted_at", models.DateTimeField(null=True)),
                ("purged_at", models.DateTimeField(null=True)),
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
            name="Trace",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("agent_id", models.UUIDField()),
                ("purpose", models.SlugField(db_index=False)),
                ("query", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                ("embedding_model", models.CharField(blank=True)),
                ("correlation_id", models.CharField()),
                ("policy_version", models.PositiveIntegerField()),
                ("left_out", models.JSONField(default=list)),
                (
                    "answer_id",
                    governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True),
                ),
                ("answer_digest", models.BinaryField(null=True)),
                (
                    "subject",
                    models.ForeignKey(
                        db_index=False,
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
            name="Use",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("memory_id", models.UUIDField()),
                ("version", models.PositiveIntegerField()),
                ("position", models.PositiveSmallIntegerField()),
                ("standing", models.BooleanField()),
                ("score", models.FloatField()),
                ("meaning", models.FloatField()),
                ("keywords", models.FloatField()),
                ("recency", models.FloatField()),
                ("confidence", models.FloatField()),
                ("used", models.BooleanField(null=True)),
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uses", to="memories.trace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("current", "Current"),
                            ("replaced", "Replaced"),
                            ("rejected", "Rejected"),
                        ]
                    ),
                ),
                ("content", memories.content.ContentField(key=governance.fields.owners_key)),
                ("digest", models.BinaryField()),
                ("text_digest", models.BinaryField()),
                (
                    "embedding",
                    memories.models.memories.VectorField(key=governance.fields.owners_key, null=True),
                ),
                ("embedding_model", models.CharField(blank=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("preference", "Preference"),
                            ("fact", "Fact"),
                            ("procedure", "Procedure"),
                            ("episode", "Episode"),
                        ]
                    ),
                ),
                ("standing", models.BooleanField(default=False)),
                (
                    "source",
                    models.CharField(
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
                        ]
                    ),
                ),
                ("confidence", models.FloatField()),
                (
                    "derived_from",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("observed_at", models.DateTimeField()),
                ("reaffirmed_at", models.DateTimeField(null=True)),
                ("confirmed_at", models.DateTimeField(null=True)),
                ("kept_from", models.DateTimeField()),
                ("kept_until", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("expiry_requested", models.BooleanField(default=False)),
                (
                    "awaits",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[("consent", "Consent"), ("agreement", "Agreement"), ("review", "Review")]
                        ),
                        default=list,
                        size=None,
                    ),
                ),
                ("needed_agreement", models.BooleanField(default=False)),
                (
                    "labels",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(), default=list, size=None
                    ),
                ),
                (
                    "held_for",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(), default=list, size=None
                    ),
                ),
                ("categories", governance.fields.EncryptedField(key=governance.fields.owners_key, null=True)),
                (
                    "sensitivity",
                    models.CharField(
                        choices=[
                            ("normal", "Everyday memories only"),
                            ("personal", "Also contact details"),
                            ("sensitive", "Also special categories, account and id numbers"),
                        ]
                    ),
                ),
                ("compared", models.BooleanField(default=False)),
                ("policy_version", models.PositiveIntegerField()),
                ("checked_under", models.PositiveIntegerField()),
                (
                    "author_type",
                    models.CharField(
                        choices=[
                            ("agent", "An agent"),
                            ("staff", "Staff"),
                            ("person", "The person"),
                            ("system", "Memsteward"),
                        ]
                    ),
                ),
                ("author_id", models.UUIDField(null=True)),
                ("author_key_id", models.UUIDField(null=True)),
                ("worked_for_id", models.UUIDField(null=True)),
                ("served_from", models.DateTimeField(null=True)),
                ("served_until", models.DateTimeField(null=True)),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="memories.memory",
                    ),
                ),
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
        migrations.AddField(
            model_name="memory",
            name="head",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="memories.version",
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="pending",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="memories.version",
            ),
        ),
        migrations.CreateModel(
            name="Block",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content", memories.content.ContentField(key=governance.fields.owners_key)),
                (
                    "embedding",
                    memories.models.memories.VectorField(key=governance.fields.owners_key, null=True),
                ),
                ("embedding_model", models.CharField(blank=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.owner"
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
                "constraints": [audit.isolation.TenantIsolation(name="block_isolation")],
            },
        ),
        migrations.CreateModel(
            name="Extraction",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("purpose", models.SlugField(db_index=False)),
                ("turns", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                (
                    "candidates",
                    governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True),
                ),
                ("template", governance.fields.EncryptedField(key=governance.fields.subjects_key, null=True)),
                ("method", models.CharField(blank=True, choices=[("rules", "Rules"), ("model", "Model")])),
                ("results", models.JSONField(default=list)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.apikey"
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
                "indexes": [models.Index(fields=["tenant", "created_at"], name="extraction_by_time")],
                "constraints": [audit.isolation.TenantIsolation(name="extraction_isolation")],
            },
        ),
        migrations.CreateModel(
            name="Derivation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                    "child",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "constraints": [
                    audit.isolation.TenantIsolation(name="derivation_isolation"),
                    models.UniqueConstraint(fields=("parent", "child"), name="derivation_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Conflict",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[("contradiction", "They disagree"), ("paraphrase", "They say the same")]
                    ),
                ),
                ("rule", models.CharField()),
                (
                    "resolution",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("keep_new", "Kept the newer"),
                            ("keep_old", "Kept the older"),
                            ("merge", "Merged"),
                            ("keep_both", "Kept both, with dates"),
                            ("dismiss", "Not a conflict"),
                        ],
                    ),
                ),
                ("resolved_at", models.DateTimeField(null=True)),
                ("merged_number", models.PositiveIntegerField(null=True)),
                ("merged_from", models.PositiveIntegerField(null=True)),
                ("asked_id", models.UUIDField(null=True)),
                (
                    "advice",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("keep_new", "Kept the newer"),
                            ("keep_old", "Kept the older"),
                            ("merge", "Merged"),
                            ("keep_both", "Kept both, with dates"),
                            ("dismiss", "Not a conflict"),
                        ],
                    ),
                ),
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
                (
                    "newer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
                    ),
                ),
                (
                    "older",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["owner", "resolution", "created_at"], name="conflict_by_owner"),
                    models.Index(
                        condition=models.Q(("asked_id__isnull", False)),
                        fields=["asked_id"],
                        name="conflict_asked",
                    ),
                ],
                "constraints": [
                    audit.isolation.TenantIsolation(name="conflict_isolation"),
                    models.UniqueConstraint(fields=("older", "newer"), name="conflict_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Stage",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("generation", models.BigIntegerField()),
                ("version", models.PositiveIntegerField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending_review", "Waiting for review"),
                            ("pending_consent", "Waiting for consent"),
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("rejected", "Rejected"),
                            ("expired", "Expired"),
                        ]
                    ),
                ),
                (
                    "restrictions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("suppressed", "Paused"),
                                ("withheld", "Withheld"),
                                ("quarantined", "Quarantined"),
                            ]
                        ),
                        default=list,
                        size=None,
                    ),
                ),
                (
                    "sensitivity",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("normal", "Everyday memories only"),
                            ("personal", "Also contact details"),
                            ("sensitive", "Also special categories, account and id numbers"),
                        ],
                    ),
                ),
                ("expires_at", models.DateTimeField(null=True)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
                    ),
                ),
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
            options={
                "indexes": [models.Index(fields=["owner", "memory", "generation"], name="stage_by_memory")],
                "constraints": [audit.isolation.TenantIsolation(name="stage_isolation")],
            },
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("text_digest", models.BinaryField()),
                ("key_digest", models.BinaryField(null=True)),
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
            options={
                "indexes": [models.Index(fields=["owner", "created_at"], name="tombstone_by_owner")],
                "constraints": [audit.isolation.TenantIsolation(name="tombstone_isolation")],
            },
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["tenant", "created_at", "id"], name="trace_by_time"),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["subject", "created_at"], name="trace_by_subject"),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                condition=models.Q(("answer_digest__isnull", False)),
                fields=["answer_digest"],
                name="trace_by_answer",
            ),
        ),
        migrations.AddConstraint(
            model_name="trace",
            constraint=audit.isolation.TenantIsolation(name="trace_isolation"),
        ),
        migrations.AddIndex(
            model_name="use",
            index=models.Index(fields=["memory_id", "created_at"], name="use_by_memory"),
        ),
        migrations.AddConstraint(
            model_name="use",
            constraint=audit.isolation.TenantIsolation(name="use_isolation"),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(fields=["owner", "digest"], name="version_by_digest"),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(fields=["tenant", "expires_at"], name="version_by_expiry"),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(fields=["worked_for_id", "state"], name="version_by_person"),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(
                condition=models.Q(("worked_for_id", models.F("owner_id")), _negated=True),
                fields=["worked_for_id"],
                name="version_shared_by_person",
            ),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(fields=["tenant", "checked_under"], name="version_by_policy"),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(fields=["tenant", "created_at"], name="version_by_time"),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(
                condition=models.Q(("compared", False), ("state", "current")),
                fields=["tenant", "created_at"],
                name="version_to_compare",
            ),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(
                condition=models.Q(("state__in", ["current", "pending"])),
                fields=["tenant", "embedding_model"],
                name="version_by_model",
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=audit.isolation.TenantIsolation(name="version_isolation"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("memory", "number"), name="version_once"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["owner", "generation"], name="memory_by_change"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["owner", "created_at", "id"], name="memory_by_owner"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("scope", "user"), _negated=True),
                fields=["tenant", "created_at", "id"],
                name="memory_shared",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("head__isnull", False)),
                fields=["tenant", "expires_at"],
                name="memory_by_expiry",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("head", None), ("purged_at", None)),
                fields=["tenant", "owner"],
                name="memory_to_purge",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=audit.isolation.TenantIsolation(name="memory_isolation"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key_digest__isnull", False)),
                fields=("owner", "key_digest"),
                name="one_memory_per_key",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("asked_at__isnull", False)), fields=["owner"], name="memory_asked"
            ),
        ),
        migrations.AddIndex(
            model_name="version", index=models.Index(fields=["owner", "text_digest"], name="version_by_words")
        ),
    ]
