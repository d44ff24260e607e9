"""The REST API, for agents and for staff keys."""
