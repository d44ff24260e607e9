from allauth.account import views as allauth
from django.urls import include, path

from memsteward.accounts import views

_links = [
    path("link/<slug:token>", views.sign_in_link, name="link"),
    path("setup/<slug:token>", views.setup, name="setup"),
    path("invitation/<slug:token>", views.invitation, name="invitation"),
]

# Of django-allauth's pages, only these: no one signs themselves up, and nothing relies on a mail server.
urlpatterns = [
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("again/", allauth.reauthenticate, name="account_reauthenticate"),
    path("password/change/", allauth.password_change, name="account_change_password"),
    path("password/set/", allauth.password_set, name="account_set_password"),
    path("", include((_links, "accounts"))),
]
