"""The organization's models: providers, the gateway to them, budgets and usage."""
