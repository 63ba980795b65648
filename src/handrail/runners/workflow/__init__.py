"""The client's side of the L2M webhook contract: a workflow answers with text and proposals."""
