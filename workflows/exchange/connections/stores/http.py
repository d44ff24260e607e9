"""JSON over HTTP to a store, through the guard on addresses."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from governance import outbound
from governance.errors import Invalid
from governance.outbound import Unreachable
from workflows.models.stores import Missing, Setting

TIMEOUT_SECONDS = 15
MAX_REPLY_BYTES = 32 * 1024 * 1024


class BadRequest(Unreachable):
    pass


def address(help: StrOrPromise, default: str = "") -> Setting:
    return Setting(
        "url", gettext_lazy("Address"), help, default, is_address=True, check=outbound.checked_address
    )


def api_key(*, required: bool = True) -> Setting:
    return Setting("api_key", gettext_lazy("API key"), required=required, secret=True, check=_check_header)


def _check_header(value: str) -> None:
    if not (value.isascii() and value.isprintable()):
        raise Invalid("api_key", _("A key has only printable ASCII characters."))


@dataclass(frozen=True)
class Server:
    url: str
    headers: Mapping[str, str] = field(repr=False)

    def call(self, method: str, path: str = "", **request: Any) -> Any:
        """Return the answer's JSON, or None if it has no body."""
        with self._sending(method, path, **request) as response:
            body = bytearray()
            for chunk in response.iter_raw():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise Unreachable(_("Its answer was too long."))
        with understanding():
            return json.loads(body) if body.strip() else None

    def tell(self, method: str, path: str = "", **request: Any) -> None:
        """Any 2xx will do, whatever its body."""
        with self._sending(method, path, **request):
            pass

    @contextmanager
    def _sending(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        url = self.url.rstrip("/") + path if path else self.url
        with outbound.sending(method, url, dict(self.headers), TIMEOUT_SECONDS, **request) as response:
            _check_status(response)
            yield response


@contextmanager
def understanding() -> Iterator[None]:
    """An answer of another shape must never pass for "there is nothing"."""
    try:
        yield
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise Unreachable(_("Its answer was not of the expected form. Check the address.")) from None


def listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status in {httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN}:
        raise Unreachable(_("It refused the credentials (status %d).") % status)
    if status == httpx.codes.NOT_FOUND:
        raise Missing(_("It has nothing at this address or of this name (status 404)."))
    if not response.is_success:
        error = BadRequest if status == httpx.codes.BAD_REQUEST else Unreachable
        raise error(_("It answered with the status %d.") % status)
