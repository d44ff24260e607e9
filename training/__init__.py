"""Trains the classifiers from the examples here: `python -m training`."""
