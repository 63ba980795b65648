"""The address of a team server, in the one spelling that its key is stored under."""

from urllib.parse import urlsplit

from handrail.policy.addresses import is_loopback
from handrail.protocol.errors import UsageError

_USUAL_PORTS = {"http": 80, "https": 443}
_EXAMPLE = "https://handrail.example.com"


def checked_address(typed: str, server: str = "team server") -> str:
    """Scheme, host and port. Errors do not quote what was typed, as it may hold a secret."""
    typed = typed.strip()
    try:
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise _not_an_address(server) from None
    scheme = parts.scheme or ("http" if is_loopback(host) else "https")
    # With an underscore it may be a key, pasted in the wrong place, and must not be looked up.
    is_one_word = typed.isprintable() and not (set(typed) & set(" \\") or "_" in host)
    if scheme not in _USUAL_PORTS or not host or port == 0 or not is_one_word:
        raise _not_an_address(server)
    if "@" in parts.netloc or parts.path.strip("/") or parts.query or parts.fragment:
        raise UsageError(
            f"The {server}'s address has a user name, a path or a query. "
            f"Give only its beginning, as in {_EXAMPLE}."
        )
    if scheme == "http" and not is_loopback(host):
        raise UsageError(
            f"The {server}'s address must begin with https://, unless the server is on this "
            "machine. Over http:// anyone on the way could read your key and your code."
        )
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")


def _not_an_address(server: str) -> UsageError:
    return UsageError(f"That is not the address of a {server}. It should look like {_EXAMPLE}.")
