"""Workflows: versioned graphs of nodes, and their durable runs."""
