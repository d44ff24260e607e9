"""What an operator runs and watches: separate processes, health, metrics."""
