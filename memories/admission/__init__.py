"""Decides whether something may be remembered, whichever door it came through."""
