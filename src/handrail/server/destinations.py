"""An outside address and its headers, as an admin may save them."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints
from yarl import URL

from handrail.mcp.secrets import secrets_of
from handrail.protocol.settings import McpServer
from handrail.server.shapes import Id, Line

_OF_THE_CONNECTION = ("host", "connection", "content-length", "transfer-encoding", "upgrade")
_LIKE_A_TOKEN = 20  # characters, whatever its header is called


def secrets_in(url: str, headers: dict[str, str]) -> list[str]:
    words = (word for value in headers.values() for word in value.split())
    by_name = secrets_of(McpServer(url=url, headers=headers))
    return [*by_name, *(word for word in words if len(word) >= _LIKE_A_TOKEN)]


def web_address(text: str) -> str:
    url = URL(text.strip())
    if url.scheme not in ("https", "http") or not url.host:
        raise ValueError("give an address that starts with https://")
    if url.user or url.password:
        raise ValueError("put the password in an Authorization header, where it is encrypted")
    return str(url.with_fragment(None))


def _free(name: str) -> str:
    if name.lower() in _OF_THE_CONNECTION:
        raise ValueError("the server sets this header itself")
    return name


Address = Annotated[Line, AfterValidator(web_address)]
HeaderName = Annotated[Id, AfterValidator(_free)]
_HeaderValue = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[ -~]+$", max_length=8000)
]
Headers = Annotated[dict[HeaderName, _HeaderValue], Field(max_length=20)]
