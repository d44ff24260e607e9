"""Django's Postgres backend, with a cheaper health check."""
