"""LangGraph items under the wrong person: refusing new ones, and finding and refiling those that exist."""
