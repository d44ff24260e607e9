"""The records that say who may do what. A restore puts each back as it last stood."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Model

from audit.vocabulary import Action
from governance.journal import rules
from governance.journal.records import Record, register
from governance.models import (
    Agent,
    ApiKey,
    McpAccess,
    ModelEndpoint,
    Notice,
    Owner,
    PolicyVersion,
    PortalSettings,
    Purpose,
    ReviewSettings,
    SecondApproval,
    Staff,
    Team,
    Tenant,
)


@register
class TenantRecord(Record[Tenant]):
    model = Tenant

    def tenant_id(self, row: Tenant) -> UUID:
        return row.id

    def needs(self, row: Tenant) -> Iterable[Model]:
        return [*Owner.objects.filter(id=row.id), *PolicyVersion.objects.filter(number=1)]


@register
class PurposeRecord(Record[Purpose]):
    model = Purpose
    unchanged_by = {Action.PURPOSE_UPDATED}  # consents refer to each notice, so every change has an entry

    def needs(self, row: Purpose) -> Iterable[Model]:
        return Notice.objects.filter(purpose=row)

    def prepare(self, row: Purpose) -> bool:
        if Purpose.objects.filter(slug=row.slug).exists():
            return False
        rules.settle_default(row)
        return True


@register
class PortalRecord(Record[PortalSettings]):
    model = PortalSettings


@register
class ReviewSettingsRecord(Record[ReviewSettings]):
    model = ReviewSettings


@register
class TeamRecord(Record[Team]):
    model = Team
    unchanged_by = {Action.MEMBER_ADDED, Action.MEMBER_REMOVED}

    def needs(self, row: Team) -> Iterable[Model]:
        return Owner.objects.filter(id=row.id)


@register
class AgentRecord(Record[Agent]):
    model = Agent

    def needs(self, row: Agent) -> Iterable[Model]:
        return [*Owner.objects.filter(id=row.application_id), row.application]

    def prepare(self, row: Agent) -> bool:
        known = set(Purpose.objects.values_list("slug", flat=True))
        row.purposes = [slug for slug in row.purposes if slug in known]
        return True


@register
class McpAccessRecord(Record[McpAccess]):
    model = McpAccess


@register
class KeyRecord(Record[ApiKey]):
    model = ApiKey

    def people(self, row: ApiKey) -> Iterable[UUID | None]:
        return [row.subject_id]


@register
class StaffRecord(Record[Staff]):
    model = Staff
    unchanged_by = {
        Action.STAFF_SIGNED_IN,
        Action.SIGN_IN_LINK_CREATED,
        Action.SECOND_FACTOR_SET,
        Action.SECOND_FACTOR_RESET,
        Action.SECOND_FACTOR_FAILED,
    }

    def people(self, row: Staff) -> Iterable[UUID | None]:
        return [row.subject_id]


@register
class SecondApprovalRecord(Record[SecondApproval]):
    model = SecondApproval


@register
class EndpointRecord(Record[ModelEndpoint]):
    model = ModelEndpoint
