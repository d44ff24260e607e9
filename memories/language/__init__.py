"""Turns text into what can be compared: embeddings and keywords."""
