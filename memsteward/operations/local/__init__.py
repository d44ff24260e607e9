"""Runs Memsteward on one machine: the data folder, a private Postgres, and the processes of `up`."""
