"""What a hosted agent has on the server."""
