"""An organisation's logo, and the shades of its accent colour."""

import colorsys

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from governance import tenants
from governance.portal import settings
from governance.tenancy import in_tenant

Colour = tuple[float, ...]

_READABLE = 4.6  # a little above the contrast that WCAG AA asks of text
# In each theme, the card's colour and the page's that contrasts least. They are those of site.css.
_LIGHT, _DARK = ("ffffff", "f1f1ec"), ("1c2024", "24292e")

_cached = cache_control(public=True, max_age=24 * 60 * 60)


@require_safe
@_cached
def logo(request: HttpRequest, slug: str) -> HttpResponse:
    if (tenant := tenants.with_slug(slug)) is None:
        raise Http404
    with in_tenant(tenant.id):
        kind, image = settings.logo_file(settings.current().logo)
    if not image:
        raise Http404
    # An SVG that is opened by itself could otherwise run scripts as our own pages do.
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return HttpResponse(image, content_type=kind, headers={"Content-Security-Policy": policy})


@require_safe
@_cached
def accent(request: HttpRequest, colour: str) -> HttpResponse:
    (light, pale), (dark, deep) = shades(colour, _LIGHT, -1), shades(colour, _DARK, 1)
    rules = f"--brand: light-dark({light}, {dark}); --brand-bg: light-dark({pale}, {deep});"
    return HttpResponse(f".branded {{ {rules} --on-brand: var(--card); }}\n", content_type="text/css")


def shades(colour: str, theme: tuple[str, str], direction: int) -> tuple[str, str]:
    """Return the colour, shaded until it can be read in this theme, and a tint to set it on."""
    given, (card, page) = _parsed(colour), map(_parsed, theme)
    tint = tuple(0.1 * ours + 0.9 * theirs for ours, theirs in zip(given, card, strict=True))
    hue, lightness, saturation = colorsys.rgb_to_hls(*given)
    while min(contrast(given, each) for each in (card, page, tint)) < _READABLE:
        lightness = min(max(lightness + direction * 0.01, 0), 1)
        given = colorsys.hls_to_rgb(hue, lightness, saturation)
    return _written(given), _written(tint)


def contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Colour) -> float:
    linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in colour)
    return float(sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True)))


def _parsed(digits: str) -> Colour:
    return tuple(each / 255 for each in bytes.fromhex(digits))


def _written(colour: Colour) -> str:
    return "#" + bytes(round(each * 255) for each in colour).hex()
