"""People, their organizations, and how they prove who they are."""
