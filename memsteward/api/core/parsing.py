"""Reads a JSON body, refusing early what no field should ever hold."""

import json
import math
import re
from itertools import chain
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, RawPostDataException
from django.utils.translation import gettext as _

from governance.errors import Invalid
from memories import nesting
from memsteward.web.strict import quotable

_DRAINABLE = 32 * 1024 * 1024
_SURROGATE = re.compile("[\ud800-\udfff]")


class UnreadableBody(Invalid):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__("body", message, code=code)
        self.status = status


def length_of(request: HttpRequest) -> int:
    length = request.headers.get("Content-Length") or "0"
    if not length.isdecimal() or "Transfer-Encoding" in request.headers:
        raise UnreadableBody(411, "length_required", _("Send a Content-Length header, not a chunked body."))
    return int(length)


def read_json(request: HttpRequest, max_bytes: int | None = None) -> Any:
    length, limit = length_of(request), max_bytes or settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if length > limit:
        if length <= _DRAINABLE:
            # A client that is still sending would lose its connection, and with it this answer.
            while request.read(65_536):
                pass
        raise UnreadableBody(413, "too_large", _("The body is too large: the limit is %d bytes.") % limit)
    body = request.read() if length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE else request.body
    if not body:
        return {}
    if not (request.content_type or "").endswith(("/json", "+json")):
        raise UnreadableBody(
            415, "unsupported_media_type", _("Send JSON, with Content-Type: application/json.")
        )
    data = _decode(body)
    for field, value in data.items() if isinstance(data, dict) else [("body", data)]:
        _inspect("body", field)
        if nesting.is_too_deep({field: value}):
            raise _too_deep(quotable(field))
        for inner in chain.from_iterable(nesting.levels(value)):
            _inspect(field, inner)
    return data


def can_be_read_again(request: HttpRequest) -> bool:
    """Return False for a large body, which was read as a stream and not kept."""
    try:
        return request.body is not None
    except (RawPostDataException, RequestDataTooBig):
        return False


def _decode(body: bytes) -> Any:
    try:
        return json.loads(body.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Invalid("body", _("Byte %d is not valid UTF-8.") % error.start, code="malformed_json") from None
    except json.JSONDecodeError as error:
        message = _("Malformed JSON at line %(lineno)d, column %(colno)d: %(msg)s.") % vars(error)
        raise Invalid("body", message, code="malformed_json") from None
    except ValueError:
        raise Invalid("body", _("A number has too many digits."), code="malformed_json") from None
    except RecursionError:
        raise _too_deep("body") from None


def _inspect(field: str, value: Any) -> None:
    match value:
        case str() if "\0" in value:
            raise Invalid(quotable(field), _("It holds a NUL character (\\u0000)."), code="nul_character")
        case str() if _SURROGATE.search(value):
            raise Invalid(
                quotable(field), _("It holds a lone surrogate, which is not text."), code="lone_surrogate"
            )
        case float() if not math.isfinite(value):
            raise Invalid(quotable(field), _("It holds a number that is not finite."), code="malformed_json")


def _too_deep(field: str) -> Invalid:
    message = _("It is nested too deeply: the limit is %d levels.") % nesting.MAX_DEPTH
    return Invalid(field, message, code="too_deep")
