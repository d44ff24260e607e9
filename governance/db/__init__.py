"""Small things that many actions need of Postgres: locks, partial saves, long reads and safe retries."""
