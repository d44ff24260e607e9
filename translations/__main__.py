import sys

import django
from django.conf import settings

from translations import catalogues

settings.configure(USE_I18N=True)
django.setup()
messages, faults = catalogues.wanted(), 0
for language in sys.argv[1:] or catalogues.LANGUAGES:
    catalogue = catalogues.updated(language, messages)
    for suffix, content in catalogues.written(catalogue).items():
        catalogues.file_of(language, suffix).parent.mkdir(parents=True, exist_ok=True)
        catalogues.file_of(language, suffix).write_bytes(content)
    for fault in catalogues.faults(catalogue):
        print(f"{language}: {fault}")
        faults += 1
sys.exit(bool(faults))
