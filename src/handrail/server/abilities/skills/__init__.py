"""Instructions that admins keep for an agent, and that it loads when they fit."""
