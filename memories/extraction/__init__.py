"""Propose memories from the turns of a conversation."""
