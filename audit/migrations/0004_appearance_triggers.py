from django.db import migrations

# An event names a memory as its resource, or under one of these keys of its details. An entry of `memories`
# that has a version says that the actor got that version's text. Whatever is not an id is passed over, so
# that an odd row cannot make its insert, or this migration, fail.
MEMORIES_IN = """
CREATE FUNCTION audit_memories_in(actor_type text, resource_type text, resource_id uuid, details jsonb)
RETURNS TABLE (memory_id uuid, given integer[]) LANGUAGE sql IMMUTABLE ROWS 3 AS $$
    SELECT id::uuid, coalesce(array_agg(version::integer ORDER BY version::integer) FILTER (
        WHERE actor_type = 'agent' AND version ~ '^[0-9]{1,9}$'
    ), '{}')
    FROM (
        SELECT coalesce(entry ->> 'id', entry #>> '{}'), entry ->> 'version'
        FROM jsonb_array_elements(
            '[]'::jsonb
            || coalesce(details -> 'memories', '[]') || coalesce(details -> 'pair', '[]')
            || coalesce(details -> 'used', '[]') || coalesce(details -> 'memory_id', '[]')
            || coalesce(details -> 'replacement_id', '[]') || coalesce(details -> 'from_id', '[]')
        ) AS entry
        UNION ALL SELECT resource_id::text, NULL WHERE resource_type = 'memory'
        UNION ALL SELECT details ->> 'target_id', NULL
        WHERE details ->> 'kind' LIKE 'memory.%' OR details ->> 'kind' IN ('suppressed', 'quarantined')
    ) AS named (id, version)
    WHERE translate(id, '123456789abcdef', '000000000000000') = '00000000-0000-0000-0000-000000000000'
    GROUP BY 1
$$;
"""

# A dump that is loaded with the triggers in place has brought its appearances along, hence the last line.
ADD = """
    INSERT INTO public.audit_appearance (tenant_id, memory_id, timestamp, action, subject_id, event_id, given)
    SELECT event.tenant_id, named.memory_id, event.timestamp, event.action, event.subject_id, event.id,
        named.given
    FROM {events} AS event,
        public.audit_memories_in(event.actor_type, event.resource_type, event.resource_id, event.details) AS named
    ON CONFLICT DO NOTHING;
"""

# These run as the owner, since the app's role can only read the table. Triggers fire in the order of their
# names, so an update drops the old rows before it adds the new.
TRIGGERS = f"""
CREATE FUNCTION audit_note_appearances() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    {ADD.format(events="new_events")}
    RETURN NULL;
END $$;

CREATE FUNCTION audit_drop_appearances() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM public.audit_appearance AS appearance
    USING old_events AS event,
        public.audit_memories_in(event.actor_type, event.resource_type, event.resource_id, event.details) AS named
    WHERE (appearance.memory_id, appearance.timestamp, appearance.event_id)
        = (named.memory_id, event.timestamp, event.id);
    RETURN NULL;
END $$;

REVOKE EXECUTE ON FUNCTION audit_note_appearances, audit_drop_appearances FROM PUBLIC;

CREATE TRIGGER note_appearances AFTER INSERT ON audit_event REFERENCING NEW TABLE AS new_events
FOR EACH STATEMENT EXECUTE FUNCTION audit_note_appearances();
CREATE TRIGGER drop_appearances AFTER DELETE ON audit_event REFERENCING OLD TABLE AS old_events
FOR EACH STATEMENT EXECUTE FUNCTION audit_drop_appearances();
CREATE TRIGGER drop_old_appearances AFTER UPDATE ON audit_event REFERENCING OLD TABLE AS old_events
FOR EACH STATEMENT EXECUTE FUNCTION audit_drop_appearances();
CREATE TRIGGER note_new_appearances AFTER UPDATE ON audit_event REFERENCING NEW TABLE AS new_events
FOR EACH STATEMENT EXECUTE FUNCTION audit_note_appearances();
"""

STORED_EVENTS = f"""
SET LOCAL statement_timeout = 0;
{ADD.format(events="audit_event")}
ANALYZE audit_appearance;
"""


class Migration(migrations.Migration):
    dependencies = [("audit", "0003_appearances")]

    operations = [
        migrations.RunSQL(MEMORIES_IN, "DROP FUNCTION audit_memories_in"),
        migrations.RunSQL(TRIGGERS, "DROP FUNCTION audit_note_appearances, audit_drop_appearances CASCADE"),
        migrations.RunSQL(STORED_EVENTS, migrations.RunSQL.noop),
    ]
