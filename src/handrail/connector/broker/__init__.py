"""The one process of a user that browser connectors dial, and every engine asks."""
