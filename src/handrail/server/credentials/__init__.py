"""Secret headers for workflows. A graph holds only their name."""
