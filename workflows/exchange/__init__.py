"""Memory that comes from other systems or stays in them, and the messages that they are sent."""
