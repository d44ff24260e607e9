"""Sets the encoder going on a call's text while the call is still being checked.

The encoder is the slowest part of a recall or a write, and it keeps its readings. Nothing here decides
anything, and the text does not leave the process.
"""

import json
import threading
from contextlib import suppress

from cachetools import LRUCache
from django.http import HttpRequest, HttpResponse

from governance.auth import tokens
from memories.language import embedding
from memsteward.web.middleware import Middleware

_TEXT_FIELDS = {"/api/v1/recall": "query", "/api/v1/memories": "text"}
_LARGEST_BODY = 20_000

# A call that succeeds earns its key one head start, so a stranger cannot make the encoder work.
_earned: LRUCache[bytes, bool] = LRUCache(4096)
_lock = threading.Lock()


class HeadStart(Middleware):
    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or (field := _TEXT_FIELDS.get(request.path_info)) is None:
            return self.get_response(request)
        key = tokens.digest(request.META.get("HTTP_AUTHORIZATION", ""))
        with _lock:
            has_earned = _earned.pop(key, False)
        if has_earned:
            _begin(request, field)
        response = self.get_response(request)
        if response.status_code < 300:
            with _lock:
                _earned[key] = True
        return response


def _begin(request: HttpRequest, field: str) -> None:
    with suppress(ValueError, LookupError, TypeError, RecursionError):  # the view says what is wrong
        if int(request.META["CONTENT_LENGTH"]) <= _LARGEST_BODY:
            text = json.loads(request.body)[field]
            if isinstance(text, str):
                embedding.read_ahead(text)
