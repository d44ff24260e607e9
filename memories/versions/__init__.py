"""A memory's versions: how they follow each other, how long they live and whose word counts."""
