"""An agent's MCP servers, over HTTP."""
