"""Earlier rejections are remembered while their text is still kept, and approvers answer for their memories."""

from django.db import migrations

_REJECTIONS = """
UPDATE governance_review review SET rejected_digest = version.digest
FROM memories_version version JOIN memories_memory memory ON memory.id = version.memory_id
WHERE review.status = 'rejected' AND version.id = review.item_id AND version.state = 'rejected'
    AND NOT EXISTS (
        SELECT FROM memories_version head
        WHERE head.id = memory.head_id AND head.state = 'current' AND head.digest = version.digest
    )
"""
_STEWARDS = """
UPDATE memories_memory memory SET steward_id = first.decided_by_id
FROM (
    SELECT DISTINCT ON (target_id) target_id, decided_by_id FROM governance_review
    WHERE status = 'approved' ORDER BY target_id, decided_at
) first
WHERE memory.id = first.target_id
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0007_busy_week")]

    operations = [migrations.RunSQL([_REJECTIONS, _STEWARDS], migrations.RunSQL.noop)]
