"""Staff accounts: signing in by password, link or identity provider, second factors, and sessions."""
