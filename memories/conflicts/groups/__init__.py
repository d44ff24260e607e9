"""Shared wordings on one matter, which reviewers decide together."""
