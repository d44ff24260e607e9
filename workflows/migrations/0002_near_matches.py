import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import audit.isolation
import governance.fields
import governance.tenancy
import workflows.models.packages


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0003_near_matches"),
        ("memories", "0002_near_matches"),
        ("workflows", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Candidate",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "reasons",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                (
                                    "same_address",
                                    "Their id is another spelling of the same address or number",
                                ),
                                ("similar_id", "Their id or an alias is nearly the same"),
                                (
                                    "own_memory",
                                    "One of their memories holds it, as theirs or as someone else’s",
                                ),
                                ("shared_memory", "A shared memory that their assistant proposed holds it"),
                            ]
                        ),
                        size=None,
                    ),
                ),
                (
                    "decision",
                    models.CharField(
                        blank=True, choices=[("picked", "The person meant"), ("dismissed", "Someone else")]
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MatchKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.BinaryField(db_index=True)),
            ],
        ),
        migrations.AddField(
            model_name="privacyrequest",
            name="awaits_match",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="privacyrequest",
            name="given_lookup",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="privacyrequest",
            name="proof_asked_on",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="privacyrequest",
            name="proof_received_on",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="privacyrequest",
            name="searched",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    choices=[
                        ("ids", "Ids and aliases, with their near matches"),
                        ("memories", "Memories that hold the address or number"),
                        ("dismissed", "Possible matches, which an officer found to be other people"),
                        ("mentions", "Mentions in other people’s and shared memories"),
                        ("withheld", "Mentions that were found, and all left out"),
                    ]
                ),
                default=list,
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="thread",
            name="key_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AlterField(
            model_name="mention",
            name="subject",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="governance.subject",
            ),
        ),
        migrations.AlterField(
            model_name="mentionsearch",
            name="names",
            field=governance.fields.EncryptedField(key=workflows.models.packages.search_key),
        ),
        migrations.AlterField(
            model_name="mentionsearch",
            name="subject",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="governance.subject",
            ),
        ),
        migrations.AlterField(
            model_name="requeststep",
            name="kind",
            field=models.CharField(
                choices=[
                    ("received", "Received"),
                    ("amended", "Particulars corrected"),
                    ("acknowledged", "Acknowledged"),
                    ("matching", "Finding out who is meant"),
                    ("matched", "Settled who is meant"),
                    ("proof_asked", "Proof of identity asked for"),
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
                    ("correction_waits", "A correction entered, which waits for the person"),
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
        migrations.AddIndex(
            model_name="privacyrequest",
            index=models.Index(
                condition=models.Q(("given_lookup__isnull", False)),
                fields=["given_lookup"],
                name="request_by_given_id",
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="request",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="workflows.privacyrequest",
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="subject",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.subject"
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                default=governance.tenancy.entered_tenant_id,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.AddField(
            model_name="matchkey",
            name="subject",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="governance.subject",
            ),
        ),
        migrations.AddField(
            model_name="matchkey",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                default=governance.tenancy.entered_tenant_id,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="governance.tenant",
            ),
        ),
        migrations.AddField(
            model_name="matchkey",
            name="version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.version",
            ),
        ),
        migrations.AddConstraint(
            model_name="candidate",
            constraint=audit.isolation.TenantIsolation(name="candidate_isolation"),
        ),
        migrations.AddConstraint(
            model_name="candidate",
            constraint=models.UniqueConstraint(fields=("request", "subject"), name="candidate_once"),
        ),
        migrations.AddConstraint(
            model_name="matchkey",
            constraint=audit.isolation.TenantIsolation(name="matchkey_isolation"),
        ),
        migrations.AddConstraint(
            model_name="matchkey",
            constraint=models.CheckConstraint(
                condition=models.Q(("subject", None), ("version", None), _connector="XOR"),
                name="match_key_has_one_source",
            ),
        ),
    ]
