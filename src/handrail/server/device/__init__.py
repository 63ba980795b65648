"""Signs editors and terminals in, by the device authorization flow (RFC 8628)."""
