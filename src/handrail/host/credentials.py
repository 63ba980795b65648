"""Provider keys: in the OS key store, or in a user-only file where there is none.

The file also lists what the key store holds, so that the slow key store is opened only for those.
"""

import os
from contextlib import suppress

import msgspec

from handrail.host import files
from handrail.protocol.errors import SetupError, UsageError

_SERVICE = "handrail"


class Credentials:
    def __init__(self, folder: str) -> None:
        self.path = os.path.join(os.path.realpath(folder), "credentials.json")

    def get(self, provider: str) -> str | None:
        listed = self._listed(files.read(self.path))
        if provider not in listed or listed[provider] is not None:
            return listed.get(provider)
        import keyring

        try:
            return keyring.get_password(_SERVICE, provider)
        except keyring.errors.KeyringError as error:
            raise SetupError(
                f"The key for {provider} is in the system's key store, which did not open "
                f"({error}). Unlock it, or run `handrail setup` again."
            ) from None

    def keys_in_file(self) -> list[str]:
        return [key for key in self._listed(files.read(self.path)).values() if key]

    def put(self, provider: str, key: str) -> str:
        """Returns where the key went, in words."""
        import keyring

        raw = files.read(self.path)
        listed = self._listed(raw)
        try:
            keyring.set_password(_SERVICE, provider, key)
            listed[provider], where = None, "the system's key store"
        except keyring.errors.KeyringError:
            listed[provider] = key
            where = f"{self.path}, which only you can read (this system has no usable key store)"
        files.save_private(self.path, raw, msgspec.json.encode(listed))
        return where

    def delete(self, name: str) -> None:
        listed = self._listed(raw := files.read(self.path))
        if raw is None or name not in listed:
            return
        if listed.pop(name) is None:
            import keyring

            with suppress(keyring.errors.KeyringError):  # unlisted, it is never read again
                keyring.delete_password(_SERVICE, name)
        files.save_private(self.path, raw, msgspec.json.encode(listed))

    def _listed(self, raw: bytes | None) -> dict[str, str | None]:
        try:
            return msgspec.json.decode(raw or b"{}", type=dict[str, str | None])
        except msgspec.DecodeError:
            raise SetupError(
                f"{self.path} is damaged. Delete it and run `handrail setup` again."
            ) from None


def check_key(key: str) -> None:
    if len(key.split()) != 1 or not (key.isascii() and key.isprintable()):
        raise UsageError("A key is one word of ASCII characters. Copy it again; nothing was saved.")


def has_key_store() -> bool:
    import keyring

    try:
        keyring.get_password(_SERVICE, "any")
    except keyring.errors.KeyringError:
        return False
    return True
