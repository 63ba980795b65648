"""Templates and queries are evaluated in other processes, which can be ended."""
