"""Signing in with OpenID Connect: through Google, or an organization's own provider."""
