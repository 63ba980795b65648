"""A hosted agent's files, and the commands that it runs among them."""
