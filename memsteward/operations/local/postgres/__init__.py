"""Finds, starts and sets up the Postgres of an installation on one machine."""
