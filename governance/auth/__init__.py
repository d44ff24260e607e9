"""Credentials, and the way from one to an actor."""
