"""The audit trail, and the proof that it is whole."""
