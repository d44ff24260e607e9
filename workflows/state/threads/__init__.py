"""Threads: a framework's checkpoints, kept as opaque bytes. They are encrypted, and cannot be screened."""
