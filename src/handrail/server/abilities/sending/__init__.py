"""Files that an agent sends to a chat."""
