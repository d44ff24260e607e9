"""The database engine of the app's role."""
