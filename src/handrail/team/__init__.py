"""The user's side of the team server: its address, the key, and what a workspace has selected."""
