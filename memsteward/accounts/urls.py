from allauth.account import views as allauth
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from django.urls import include, path
from django.views.generic import RedirectView

from memsteward.accounts import again, oidc, views
from memsteward.accounts.credentials import guarded, may_set_password, may_set_second_factor
from memsteward.accounts.recovery_codes import showing_codes

_links = [
    path("link/<slug:token>", views.sign_in_link, name="link"),
    path("setup/<slug:token>", views.setup, name="setup"),
    path("invitation/<slug:token>", views.invitation, name="invitation"),
]

_second_factor = [
    ("on/", showing_codes(totp.activate_totp), "mfa_activate_totp"),
    ("off/", totp.deactivate_totp, "mfa_deactivate_totp"),
    ("codes/", codes.view_recovery_codes, "mfa_view_recovery_codes"),
    ("codes/new/", showing_codes(codes.generate_recovery_codes), "mfa_generate_recovery_codes"),
]

# Of django-allauth's pages, only these: no one signs themselves up, and nothing relies on a mail server.
urlpatterns = [
    path("login/", allauth.login, name="account_login"),
    path("login/code/", mfa.authenticate, name="mfa_authenticate"),
    path("logout/", allauth.logout, name="account_logout"),
    path("again/", again.sign_in_again, name="account_reauthenticate"),
    path(
        "password/change/", guarded(allauth.password_change, may_set_password), name="account_change_password"
    ),
    path("password/set/", guarded(allauth.password_set, may_set_password), name="account_set_password"),
    path("second-factor/", RedirectView.as_view(pattern_name="console:account"), name="mfa_index"),
    *(
        path(f"second-factor/{route}", guarded(view, may_set_second_factor), name=name)
        for route, view, name in _second_factor
    ),
    path("oidc/<str:provider_id>/", oidc.start, name="openid_connect_login"),
    path("oidc/<str:provider_id>/callback/", oidc.callback, name="openid_connect_callback"),
    path("", include((_links, "accounts"))),
]
