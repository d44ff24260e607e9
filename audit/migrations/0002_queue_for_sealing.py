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


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]

    operations = [migrations.RunSQL(QUEUE_EVERY_EVENT, "DROP FUNCTION audit_queue_for_sealing CASCADE")]
