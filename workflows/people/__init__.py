"""One person under several ids: aliases, merging, and finding who is meant by an id that no one has."""
