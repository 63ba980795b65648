"""VS Code's language models for Handrail, and Handrail's for other extensions."""
