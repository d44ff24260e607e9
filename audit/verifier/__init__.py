"""Checks a log against its signatures. It needs neither Django nor a database."""
