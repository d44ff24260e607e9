import base64
import binascii
import re
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.db.locks import lock_setup
from governance.errors import Invalid
from governance.events import record
from governance.models import PortalSettings
from governance.permissions import Permission

MAX_LOGO = 200 * 1024
MAX_ORIGINS = 20
MAX_URL = 2000

_LOGO_TYPES = {
    "image/png": re.compile(rb"\x89PNG\r\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/svg+xml": re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:svg|.{0,2000}?<svg)\b", re.DOTALL),
}
_ORIGIN = re.compile(r"https?://(?:[a-z0-9-]+(?:\.[a-z0-9-]+)*|\[[0-9a-f:]+\])(?::\d{1,5})?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def current() -> PortalSettings:
    return PortalSettings.objects.first() or PortalSettings()


@action(Permission.SETUP_WRITE)
def change(actor: Actor, /, **changes: Any) -> PortalSettings:
    lock_setup()
    settings, changed = current(), []
    for name, value in changes.items():
        if (checked := cleaned(name, value)) != getattr(settings, name):
            setattr(settings, name, checked)
            changed.append(name)
    if changed:
        settings.save()
        record(actor, Action.PORTAL_CONFIGURED, settings, changed=changed, public_entry=settings.public_entry)
    return settings


def cleaned(name: str, value: Any) -> Any:
    if name.endswith("_origins"):
        return _origins(name, value)
    if not value or name == "public_entry":
        return value
    if name == "logo":
        return logo_from(logo_file(value)[1])
    if name == "accent":
        return _colour(value)
    if len(value) > MAX_URL or not origin_of(value.strip()):
        raise Invalid(name, _("Use an address that starts with https://."))
    return value.strip()


def origin_of(url: str) -> str | None:
    """Return None for any address that a browser might read otherwise than we do."""
    if re.search(r"[\s\\\x00-\x1f\x7f]", url):
        return None
    try:
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc.encode('idna').decode().lower()}"
    except ValueError:
        return None
    return origin.removesuffix(_DEFAULT_PORTS[parts.scheme]) if _ORIGIN.fullmatch(origin) else None


def may_return_to(settings: PortalSettings, url: str) -> bool:
    return len(url) <= MAX_URL and origin_of(url) in settings.return_origins


def logo_from(image: bytes) -> str:
    """Return the image as a data URL, of the type that its first bytes show."""
    kind = next((kind for kind, start in _LOGO_TYPES.items() if start.match(image)), None)
    if kind is None or len(image) > MAX_LOGO:
        raise Invalid("logo", _("Use a PNG, JPEG, WebP or SVG image of up to %d KB.") % (MAX_LOGO // 1024))
    return f"data:{kind};base64,{base64.b64encode(image).decode()}"


def logo_file(data_url: str) -> tuple[str, bytes]:
    heading, _comma, data = data_url.partition(";base64,")
    try:
        return heading.removeprefix("data:"), base64.b64decode(data, validate=True)
    except (binascii.Error, ValueError):
        raise Invalid("logo", _("Send the image as a data URL, in base64.")) from None


def _colour(value: str) -> str:
    digits = value.strip().removeprefix("#").lower()
    if not re.fullmatch(r"[0-9a-f]{3}|[0-9a-f]{6}", digits):
        raise Invalid("accent", _("Use a colour such as #0e6b62."))
    return "#" + (digits if len(digits) == 6 else "".join(each * 2 for each in digits))


def _origins(name: str, values: list[str]) -> list[str]:
    origins = []
    for value in map(str.strip, values):
        origin = origin_of(value)
        if origin is None or urlsplit(value)[2:] not in {("", "", ""), ("/", "", "")}:
            message = _("“%s” is no origin. Use one such as https://app.example.com, with no path and no *.")
            raise Invalid(name, message % value[:100])
        origins.append(origin)
    if len(origins) > MAX_ORIGINS:
        raise Invalid(name, _("List up to %d origins.") % MAX_ORIGINS)
    return list(dict.fromkeys(origins))
