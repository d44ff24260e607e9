"""Keeps the catalogues in `memsteward/locale` in step with the source: `python -m translations`."""
