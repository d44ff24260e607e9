"""Backing up and restoring the main database, copying the vault, and rotating the master key."""
