"""A chat page in the user's browser as a model: the broker, its client, and the provider."""
