"""The second database: what a restore of the main one must not turn back."""
