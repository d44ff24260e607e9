"""The people who are remembered."""
