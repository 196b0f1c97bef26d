"""The OAuth 2.1 server through which MCP clients become connected apps."""
