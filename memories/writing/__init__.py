"""The one way in for new memories and corrections."""
