"""Whether memory helps: figures over a period, each with the rows behind it."""
