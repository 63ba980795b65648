"""Notes that last from chat to chat: each member's own, and those that admins share."""
