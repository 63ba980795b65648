"""The engine's end of the link to a hosted agent. The server is not trusted."""
