"""The people who are remembered: their ids, teams and choices, and the holds on their data."""
