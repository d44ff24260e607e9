"""Settings come from the environment; docs/configuration.md lists the variables."""

import hmac
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
from csp.constants import NONE, SELF
from django.utils.translation import gettext_lazy

from memories.language import encoder_files
from memsteward.config import connections, environment

django_stubs_ext.monkeypatch()

# A wheel carries templates and static files inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

MASTER_KEY = environment.master_key()
SECRET_KEY = hmac.digest(MASTER_KEY, b"django", "sha256").hex() if MASTER_KEY else ""
SITE_URL = environment.site_url()
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname or "", "127.0.0.1", "localhost"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

EMBEDDING_MODEL = environment.text("MEMSTEWARD_EMBEDDING_MODEL", encoder_files.NAME)
EMBEDDING_URL = environment.text("MEMSTEWARD_EMBEDDING_URL")
EMBEDDING_KEY = environment.text("MEMSTEWARD_EMBEDDING_KEY")
JOB_CLAIM = timedelta(seconds=environment.number("MEMSTEWARD_JOB_CLAIM_SECONDS", 30))
MODEL_TIMEOUT = environment.number("MEMSTEWARD_MODEL_TIMEOUT_SECONDS", 30)
ALLOW_PRIVATE_ADDRESSES = environment.flag("MEMSTEWARD_ALLOW_PRIVATE_ADDRESSES")
DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024
FILE_UPLOAD_HANDLERS = ["memsteward.web.uploads.EncryptingUploadHandler"]

INSTALLED_APPS = [
    "memsteward",
    "workflows",
    "memories",
    "governance",
    "governance.vault",
    "audit",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_cotton",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "memsteward.api.core.head_start.HeadStart",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "memsteward.web.middleware.RequestLog",
    "csp.middleware.CSPMiddleware",
    "memsteward.portal.setting.Setting",
    "memsteward.web.submissions.SubmitOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "memsteward.web.middleware.ReadersZone",
    "memsteward.web.middleware.FailClosed",
]

ROOT_URLCONF = "memsteward.urls"
APPEND_SLASH = False
USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"

DATABASES = connections.databases()
# The folder on this machine that holds the vault or the database. In production there is none.
_IS_LOCAL = not environment.text("MEMSTEWARD_VAULT_URL") or (environment.data_dir() / "postgres").exists()
LOCAL_STORAGE = environment.data_dir() if _IS_LOCAL else None
DATABASE_ROUTERS = ["governance.vault.router.VaultRouter"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# Sign-in attempts are counted here, so every web process has to see the same cache.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "throttle_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

REDIS_URL = connections.redis_url()
RATE_LIMIT = environment.number("MEMSTEWARD_RATE_LIMIT", 30_000)
METRICS_TOKEN = environment.text("MEMSTEWARD_METRICS_TOKEN")

CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT, CELERY_BROKER_TRANSPORT_OPTIONS = connections.broker(
    DATABASES["default"]
)
SWEEP_SECONDS = environment.number("MEMSTEWARD_SWEEP_SECONDS", 5)

_MAIL = connections.mail_server()
EMAIL_HOST, EMAIL_PORT, EMAIL_TIMEOUT = _MAIL.host, _MAIL.port, 15
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _MAIL.user, _MAIL.password
EMAIL_USE_TLS, EMAIL_USE_SSL = _MAIL.scheme == "smtp+tls", _MAIL.scheme == "smtps"
DEFAULT_FROM_EMAIL = environment.text("MEMSTEWARD_EMAIL_FROM", "memsteward@localhost")

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "memsteward.templatetags.pages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}
if SITE_URL.startswith("https://"):  # TLS ends at a proxy, which has to say how each request came
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    ALLAUTH_TRUSTED_PROXY_COUNT = environment.number("MEMSTEWARD_PROXIES", 1)
SESSION_COOKIE_NAME = "memsteward_session"
SESSION_COOKIE_AGE = 12 * 60 * 60
PORTAL_COOKIE_NAME = "memsteward_portal"
CSRF_COOKIE_NAME = "memsteward_csrf"
CSRF_FAILURE_VIEW = "memsteward.web.errors.csrf_failure"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

AUTH_USER_MODEL = "governance.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "console:overview"
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_ADAPTER = "memsteward.accounts.adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = {
    "login": "30/m/ip",
    "login_failed": "10/m/ip,5/5m/key",
    "mcp_register": "30/m/ip,600/h/ip",  # a hosted client registers for a whole company from a few addresses
    "portal_code": "30/h/ip,3/15m/key,10/d/key",
}
ACCOUNT_DEFAULT_HTTP_PROTOCOL = urlsplit(SITE_URL).scheme
MFA_ADAPTER = "memsteward.accounts.second_factor.Adapter"
MFA_FORMS = {"activate_totp": "memsteward.accounts.second_factor.ActivationForm"}
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_REAUTHENTICATION_REQUIRED = False  # ours also serves accounts without a password
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "Memsteward"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "memsteward.accounts.oidc.Adapter"
OIDC_FILE = environment.text("MEMSTEWARD_OIDC_FILE")

FILTERS_EMPTY_CHOICE_LABEL = gettext_lazy("Any")
REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "memsteward.api.core.endpoint.Schema",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Memsteward API",
    "DESCRIPTION": "Governed memory for AI agents. Send `Authorization: Bearer KEY`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SORT_OPERATIONS": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": ["memsteward.api.core.reference.add_examples"],
    "COMPONENT_SPLIT_PATCH": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"class": "memsteward.operations.logs.JsonFormatter"},
        "text": {
            "class": "memsteward.operations.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(name)s %(message)s",
        },
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": environment.choice("MEMSTEWARD_LOG_FORMAT", "text", "json"),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # These two quote the path, which can hold a link's token. RequestLog reports in their place.
        "django.request": {"level": "CRITICAL"},
        "django.security.csrf": {"level": "CRITICAL"},
        "memsteward.requests": {"level": "INFO"},
    },
}
