"""The copies of their data that people get: for access, and for portability."""
