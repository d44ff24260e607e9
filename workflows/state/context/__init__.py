"""Assembles what a model is shown for one call, from the stores. It keeps only the trace."""
