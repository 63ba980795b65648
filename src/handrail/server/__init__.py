"""The team server. Nothing here is imported unless `handrail server` runs."""
