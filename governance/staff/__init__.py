"""The people who work in the console: their memberships, roles and ways in."""
