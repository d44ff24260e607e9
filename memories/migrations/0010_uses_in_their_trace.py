from django.db import migrations, models

FIGURES = "version, standing, score, meaning, keywords, recency, confidence, outdated_by, as_update, used"

GATHER = f"""
SET LOCAL statement_timeout = 0;
UPDATE memories_trace SET supplied = gathered.supplied
FROM (
    SELECT trace_id, jsonb_agg((SELECT to_jsonb(kept) FROM (SELECT memory_id, {FIGURES}) kept) ORDER BY position)
    FROM memories_use GROUP BY trace_id
) gathered (trace_id, supplied)
WHERE id = trace_id;
SET CONSTRAINTS ALL IMMEDIATE;
"""

SPREAD = f"""
INSERT INTO memories_use (id, tenant_id, created_at, trace_id, position, memory_id, {FIGURES})
SELECT gen_random_uuid(), trace.tenant_id, trace.created_at, trace.id, place - 1, memory_id, {FIGURES}
FROM memories_trace trace, jsonb_array_elements(supplied) WITH ORDINALITY listed (use, place),
    jsonb_populate_record(NULL::memories_use, use);
SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0009_large_owners")]

    operations = [
        migrations.AddField(model_name="trace", name="supplied", field=models.JSONField(default=list)),
        migrations.RunSQL(GATHER, SPREAD),
        migrations.DeleteModel(name="Use"),
    ]
