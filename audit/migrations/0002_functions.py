from django.db import migrations

QUEUE_EVERY_EVENT = """
CREATE FUNCTION audit_queue_for_sealing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_pendingevent (id, tenant_id) SELECT id, tenant_id FROM inserted;
    RETURN NULL;
END $$;

CREATE TRIGGER queue_for_sealing AFTER INSERT ON audit_event REFERENCING NEW TABLE AS inserted
FOR EACH STATEMENT EXECUTE FUNCTION audit_queue_for_sealing();
"""

# The app's role cannot delete events. This function can, as the owner, but only sealed ones of the tenant
# that has been entered, and none younger than the shortest retention that a policy can set.
DROP_BODIES = """
CREATE FUNCTION audit_drop_bodies(event_ids uuid[]) RETURNS SETOF uuid
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    DELETE FROM public.audit_event AS event
    WHERE event.event_id = ANY (event_ids)
        AND event.tenant_id = NULLIF(current_setting('memsteward.tenant', true), '')::uuid
        AND event.timestamp < now() - interval '183 days'
        AND EXISTS (SELECT FROM public.audit_leaf AS leaf WHERE leaf.event_id = event.event_id)
    RETURNING event.event_id
$$;
"""


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]

    operations = [
        migrations.RunSQL(QUEUE_EVERY_EVENT, "DROP FUNCTION audit_queue_for_sealing CASCADE"),
        migrations.RunSQL(DROP_BODIES, "DROP FUNCTION audit_drop_bodies"),
    ]
