"""Memories and their versions: admission, recall, correction, deletion and expiry."""
