"""Session state: the turns and values of one conversation, kept for hours and never as memory."""
