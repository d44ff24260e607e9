from django.contrib.postgres.fields import ArrayField
from django.db import models

from audit.columns import Column
from governance.fields import EncryptedField, records_key
from governance.languages import Language
from governance.models.base import TenantRow, isolation


class PortalSettings(TenantRow):
    """How a tenant's portal looks, and how it is reached. One that has changed nothing has no row."""

    logo = Column.SETUP(models.TextField(blank=True))  # a data URL
    accent = Column.SETUP(models.CharField(blank=True))  # such as #0e6b62
    imprint_url = Column.SETUP(models.CharField(blank=True))
    privacy_url = Column.SETUP(models.CharField(blank=True))
    home_url = Column.SETUP(models.CharField(blank=True))  # the way back, for a visit that brings none
    return_origins = Column.SETUP(ArrayField(models.CharField(), default=list))
    frame_origins = Column.SETUP(ArrayField(models.CharField(), default=list))
    public_entry = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "portal settings"
        constraints = [isolation(), models.UniqueConstraint(fields=["tenant"], name="portal_settings_once")]


class AddressCheck(TenantRow):
    """Someone shows that they can read an email address. The row lasts an hour at most."""

    digest = Column.CREDENTIAL(models.BinaryField(unique=True))  # of the token that their browser holds
    address: EncryptedField[str] = EncryptedField(key=records_key)
    language = models.CharField(choices=Language)
    code_digest = Column.CREDENTIAL(models.BinaryField(null=True))  # None until the code is sent
    tries = models.PositiveSmallIntegerField(default=0)
    confirmed = models.BooleanField(default=False)
    # The teams that their identity provider's groups put them in, for someone who is not known yet.
    team_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), null=True))
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [isolation()]
