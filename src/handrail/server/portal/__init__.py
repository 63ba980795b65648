"""Serves the portal, whose source is in portal/ at the top of the checkout."""
