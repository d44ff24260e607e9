"""The access package: a page to read and the same as JSON, in one ZIP file."""

from collections.abc import Iterator
from itertools import islice
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from workflows.compliance.privacy.packages import dealings, notice, remainder, remembered, state
from workflows.compliance.privacy.packages.sections import Entry, Section, encoded, write_json
from workflows.compliance.requests import settings
from workflows.models.packages import Package

_RENDERED_AT_ONCE = 100


def write(file: IO[bytes], package: Package) -> bool:
    """Return whether it may hold special categories."""
    heading = notice.about(package.subject) | {"searched_for_mentions": package.request_id is not None}
    sections = [each for each in _sections(package) if not each.only_if_any or any(islice(each.entries(), 1))]
    with ZipFile(file, "w") as archive:
        with _member(archive, "index.html") as page, timezone.override(settings.current().time_zone):
            page.writelines(map(encoded, _page(heading, [each for each in sections if each.on_page])))
        with _member(archive, "data.json") as data:
            return write_json(data, heading, [each for each in sections if each.in_json])


def _sections(package: Package) -> Iterator[Section]:
    yield dealings.aliases_section(package.subject_id)
    yield from remembered.sections(package.subject_id)
    if package.request_id:
        yield remembered.mentions_section(package.request_id)
    yield Section(
        "outside",
        _("In connected systems"),
        _("What other memory stores of ours returned when we asked them about you."),
        lambda: package.outside,
        free_text=["text"],
        only_if_any=True,
    )
    yield from state.sections(package.subject_id)
    yield from dealings.sections(package.subject)
    yield from remainder.sections(package.subject_id)
    yield dealings.trail_section(package.subject)


def _member(archive: ZipFile, name: str) -> IO[bytes]:
    member = ZipInfo(name, timezone.localtime().timetuple()[:6])
    member.compress_type, member.external_attr = ZIP_DEFLATED, 0o600 << 16
    return archive.open(member, "w", force_zip64=True)


def _page(heading: dict[str, Any], sections: list[Section]) -> Iterator[str]:
    purposes = {each["slug"]: each["name"] for each in heading["purposes"]}
    yield render_to_string("packages/opening.html", {"about": heading, "sections": sections})
    for section in sections:
        entries = iter(section.entries())
        batch = _some(entries)
        yield render_to_string("packages/section.html", {"section": section, "is_empty": not batch})
        while batch:
            context = {"entries": batch, "purposes": purposes}
            yield render_to_string(f"packages/entries/{section.layout}.html", context)
            batch = _some(entries)
        yield "</section>\n"
    yield "</main></body></html>\n"


def _some(entries: Iterator[Entry]) -> list[Entry]:
    return list(islice(entries, _RENDERED_AT_ONCE))
