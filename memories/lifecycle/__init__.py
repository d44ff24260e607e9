"""What becomes of a stored memory: restriction, expiry, deletion, and not learning it again."""
