"""Staff accounts: signing in, and the single-use links that create or open an account."""
