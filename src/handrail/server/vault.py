"""Secrets at rest: encrypted if the server needs them again, else only their digest."""

import hashlib
import secrets
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken

from handrail.protocol.errors import HandrailError


class Vault:
    def __init__(self, key: str) -> None:
        self._cipher = Fernet(urlsafe_b64encode(bytes.fromhex(digest(key))))

    def seal(self, secret: str) -> str:
        return self._cipher.encrypt(secret.encode()).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._cipher.decrypt(sealed.encode()).decode()
        except InvalidToken:
            raise HandrailError("A stored secret cannot be decrypted. Enter it again.") from None


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """For random tokens, which cannot be guessed, so a fast hash will do."""
    return hashlib.sha256(token.encode(errors="surrogatepass")).hexdigest()
