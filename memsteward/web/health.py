from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from governance.models import Tenant
from governance.vault.models import Key


@require_safe
def alive(request: HttpRequest) -> HttpResponse:
    """Answer 200 whatever the databases do: starting this process again would not mend them."""
    return HttpResponse("alive\n", content_type="text/plain")


@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    """Answer 200 if both databases do. If one does not, the middleware answers 503."""
    Tenant.objects.exists()
    Key.objects.exists()
    return HttpResponse("ready\n", content_type="text/plain")
