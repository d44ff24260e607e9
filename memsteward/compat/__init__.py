"""Other products' wire formats, in front of the same actions as the API."""
