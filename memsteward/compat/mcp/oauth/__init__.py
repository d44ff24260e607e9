"""OAuth for the MCP server, by which each person connects their own client. oauthlib speaks the protocol."""
