from django.http import HttpResponse
from django.utils.http import content_disposition_header


def csv_download(name: str, text: str) -> HttpResponse:
    response = HttpResponse(
        text.encode("utf-8-sig"), content_type="text/csv; charset=utf-8"
    )  # Excel needs the mark
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.csv") or ""
    return response
