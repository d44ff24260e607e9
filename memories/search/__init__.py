"""Exact search, in process, over one owner's memories."""
