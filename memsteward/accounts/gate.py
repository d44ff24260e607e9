"""From a signed-in session to the post that it acts in."""

from dataclasses import dataclass

from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.actors import StaffActor
from governance.authentication import posts_of, staff_actor
from governance.models import Staff
from memsteward.accounts.sessions import TENANT_IN_SESSION, WayIn, user_of


@dataclass(frozen=True)
class Entry:
    actor: StaffActor
    post: Staff
    posts: list[Staff]  # those that this session opens


def enter(request: HttpRequest) -> Entry | HttpResponse:
    """Return the entry, or the page that stands in its way."""
    held, way_in = posts_of(user_of(request).id), WayIn.of(request)
    posts = way_in.open_posts(held)
    if not posts:
        return render(
            request, "accounts/no_post.html", {"elsewhere": bool(held) and not way_in.tenant}, status=403
        )
    chosen = request.session.get(TENANT_IN_SESSION)
    post = next((each for each in posts if str(each.tenant_id) == chosen), posts[0])
    given = way_in.provider is not None and way_in.provider.gives_second_factor
    # Setting one up ends every other session, so whoever has one has passed it.
    if post.tenant.needs_second_factor and not given and not is_mfa_enabled(request.user):
        return redirect("mfa_activate_totp")
    return Entry(staff_actor(post, held), post, posts)
