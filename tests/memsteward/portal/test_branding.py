import base64
import re

import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from memsteward.portal import branding
from tests.memsteward.portal.test_languages import visit
from tests.world import ok, refusal, words

HOST = "https://app.acme.example"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
LOGO = f"data:image/png;base64,{base64.b64encode(SVG).decode()}"


def configure(world, **changes):
    return ok(world.admin.patch("/portal-settings", changes))


def ancestors(response):
    return re.search(r"frame-ancestors ([^;]*)", response["Content-Security-Policy"])[1]


def test_the_portal_wears_the_organisations_look_and_no_other(acme, globex):
    configure(acme, logo=LOGO, accent="#FC0", imprint_url=f"{HOST}/imprint", privacy_url=f"{HOST}/privacy")
    page = acme.portal().get("/portal/").text
    assert all(
        each in page for each in ("/privacy/accent/ffcc00.css", "/privacy/acme/logo", f"{HOST}/imprint")
    )
    assert HOST not in globex.portal().get("/portal/").text
    logo = Client().get("/privacy/acme/logo")
    assert (logo["Content-Type"], logo["Content-Security-Policy"][:7]) == ("image/svg+xml", "sandbox")
    assert "--brand" in Client().get("/privacy/accent/ffcc00.css").text


@settings(max_examples=200, deadline=None, database=None, derandomize=True)
@given(st.binary(min_size=3, max_size=3))
def test_any_accent_keeps_its_contrast(colour):
    for theme, direction in ((branding._LIGHT, -1), (branding._DARK, 1)):
        shade, tint = (branding._parsed(each[1:]) for each in branding.shades(colour.hex(), theme, direction))
        assert all(branding.contrast(shade, each) >= 4.5 for each in (tint, *map(branding._parsed, theme)))


@pytest.mark.parametrize(
    "change",
    [
        {"accent": "red; } body { display: none"},
        {"logo": "data:image/png;base64,aGVsbG8="},
        {"imprint_url": "javascript:alert(1)"},
        *(
            {"frame_origins": [each]}
            for each in ("*", "https://*.acme.example", f"{HOST}/page", f"{HOST}; x")
        ),
    ],
)
def test_a_setting_that_cannot_be_used_is_refused(acme, change):
    assert refusal(acme.admin.patch("/portal-settings", change))[0] == 400


def test_a_link_leads_back_only_to_a_listed_origin_and_only_while_it_is_listed(acme):
    configure(acme, return_origins=["https://App.Acme.example:443/"])
    for url in (
        f"{HOST}.evil.example/",
        f"{HOST}@evil.example",
        f"{HOST}\\@evil.example",
        f"{HOST}:8443",
        "/x",
    ):
        assert acme.agent.post("/portal-links", {"subject": "alice", "return_url": url}).status_code == 400
    portal = visit(acme, return_url=f"{HOST}/chat?id=7")
    assert f'href="{HOST}/chat?id=7"' in portal.get("/portal/choices").text
    configure(acme, return_origins=[])
    assert HOST not in portal.get("/portal/choices").text


def test_only_listed_origins_may_frame_it_and_never_the_console(acme, globex):
    configure(acme, frame_origins=[HOST])
    page = acme.portal().get("/portal/")
    assert (ancestors(page), page.has_header("X-Frame-Options")) == (HOST, False)
    for other in (globex.portal().get("/portal/"), acme.console("admin").get("/console/portal")):
        assert (ancestors(other), other["X-Frame-Options"]) == ("'none'", "DENY")


def test_an_admin_sees_a_change_before_it_is_saved(acme):
    console, form = acme.console("admin"), {"accent": "7a3e9d", "imprint_url": HOST, "home_url": "half typed"}
    preview = console.post("/console/portal", form, headers={"HX-Request": "true"})
    assert ("7a3e9d.css" in preview.text, "Imprint" in words(preview)) == (True, True)
    assert "starts with https" in words(console.post("/console/portal", form))
    assert ok(acme.admin.get("/portal-settings"))["accent"] == ""
    console.post("/console/portal", form | {"home_url": "", "frame_origins": f"{HOST}\r\n"})
    assert ok(acme.admin.get("/portal-settings"))["frame_origins"] == [HOST]
