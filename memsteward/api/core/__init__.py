"""What every endpoint is made from."""
