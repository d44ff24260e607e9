"""Django's and django-allauth's own tables."""

from workflows.inventory.table import Table

TABLES = {
    "account.EmailAddress": Table("id user verified primary", setup="email"),
    "account.EmailConfirmation": Table("id email_address created sent", credentials="key"),
    "auth.Group": Table("id", setup="name"),
    "auth.Group_permissions": Table("id group permission"),
    "auth.Permission": Table("id name content_type codename"),
    "contenttypes.ContentType": Table("id app_label model"),
    "mfa.Authenticator": Table("id user type created_at last_used_at", credentials="data"),
    # These three stay empty: providers come from the operator's file, and staff keep their own identity.
    "socialaccount.SocialAccount": Table("id user provider last_login date_joined", setup="uid extra_data"),
    "socialaccount.SocialApp": Table(
        "id", setup="provider provider_id name client_id settings", credentials="secret key"
    ),
    "socialaccount.SocialToken": Table("id app account expires_at", credentials="token token_secret"),
    "sessions.Session": Table("expire_date", credentials="session_key session_data"),
}
