"""Django's and django-allauth's own tables."""

from workflows.inventory.table import Table

TABLES = {
    "account.EmailAddress": Table("id user verified primary", setup="email"),
    "account.EmailConfirmation": Table("id email_address created sent", credentials="key"),
    "auth.Group": Table("id", setup="name"),
    "auth.Group_permissions": Table("id group permission"),
    "auth.Permission": Table("id name content_type codename"),
    "contenttypes.ContentType": Table("id app_label model"),
    "sessions.Session": Table("expire_date", credentials="session_key session_data"),
}
