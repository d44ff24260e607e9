"""Notes from the old help desk arrive as a spreadsheet."""

from io import BytesIO

from memsteward.demo.company import ADMIN
from memsteward.demo.stage import Stage, Story
from workflows.exchange.imports import running, uploading
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.options import Options

_NOTES = """\
Customer notes from the old help desk
Customer;Note;Labels;Last updated
omar.example;Prefers a call to a long email;contact;25/03/2025
mei.placeholder;Works from the Lisbon office on Fridays;work;02/04/2025
mei.placeholder;works from the Lisbon office on Fridays.;work;09/04/2025
bruno.notreal;The wifi password is correct-horse-42;;11/04/2025
;Likes a window seat;travel;14/04/2025
"""


def old_notes(stage: Stage) -> Story:
    yield 16
    admin = stage.staff(ADMIN)
    upload = uploading.upload_file(admin, BytesIO(_NOTES.encode()), Options(), Mapping())
    running.start(admin, upload.id)
