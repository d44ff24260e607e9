"""Tells other systems what has happened, in signed messages that hold only ids."""
