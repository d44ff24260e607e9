from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from governance import streaming
from governance.tenancy import current_tenant_id


def download(filename: str, content_type: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    """The chunks are made as they are sent, inside the present tenant."""
    response = StreamingHttpResponse(streaming.inside(current_tenant_id(), chunks), content_type=content_type)
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response


def csv_download(name: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    return download(f"{name}.csv", "text/csv; charset=utf-8", chunks)
