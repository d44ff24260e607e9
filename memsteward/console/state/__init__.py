"""The Workflows pages: runs, sessions and tool rules, and actions in the review queue."""
