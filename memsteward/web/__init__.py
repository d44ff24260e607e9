"""What the API, the console and the portal share."""
