"""Looks through every tenant for work that time has made due."""

from datetime import timedelta

from django.utils import timezone

from governance import idempotency, jobs
from governance.actors import SystemActor
from governance.models import AccountLink, IdempotencyRecord, Invitation, Job, PortalLink, Tenant
from governance.tenancy import in_tenant
from memories import enforcement, expiry
from memories.extraction import requests
from memories.models import Extraction
from memories.recall import backfill
from workflows import notices

JOB_RETENTION = timedelta(days=90)


def tidy() -> None:
    now = timezone.now()
    AccountLink.objects.filter(expires_at__lte=now).delete()
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        actor = SystemActor(tenant_id=tenant_id)
        with in_tenant(tenant_id):
            if expiry.anything_due():
                jobs.enqueue(actor, expiry.expire_due)
            if backfill.unembedded().exists():
                jobs.enqueue(actor, backfill.embed_missing)
            if enforcement.unchecked().exists():
                jobs.enqueue(actor, enforcement.apply_policy)
            if notices.due().exists():
                jobs.enqueue(actor, notices.send_notices)
            Extraction.objects.filter(created_at__lte=now - requests.RETENTION).delete()
            PortalLink.objects.filter(expires_at__lte=now).delete()
            Invitation.objects.filter(expires_at__lte=now).delete()
            IdempotencyRecord.objects.filter(created_at__lte=now - idempotency.LIFETIME).delete()
            Job.objects.filter(status=Job.Status.COMPLETED, created_at__lte=now - JOB_RETENTION).delete()
