"""Memories that disagree or repeat each other: finding them, and settling which one holds."""
