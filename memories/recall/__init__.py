"""Exact search, in process, over the few owners whose memories a recall may supply."""
