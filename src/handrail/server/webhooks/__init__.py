"""Workflows as others call them: by the L2M webhook contract, or as MCP tools."""
