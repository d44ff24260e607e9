"""Running the review queue, and looking after what it has approved."""
