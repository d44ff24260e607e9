"""Placing, reviewing and releasing holds. What they cover is in `governance.holds` and `memories.held`."""
