"""The Model Context Protocol over HTTP: stateless, with one JSON reply to each request."""
