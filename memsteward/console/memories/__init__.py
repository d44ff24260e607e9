"""Memories, recall and conflicts."""
