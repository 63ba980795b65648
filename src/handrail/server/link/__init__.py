"""Editor access: a hosted agent works in a member's folder, through that member's engine."""
