from django.db import migrations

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
    dependencies = [("audit", "0003_tree")]

    operations = [migrations.RunSQL(DROP_BODIES, "DROP FUNCTION audit_drop_bodies")]
