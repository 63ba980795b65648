"""Messages that a member has sent to an agent on a schedule."""
