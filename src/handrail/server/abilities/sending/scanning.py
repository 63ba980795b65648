"""Asks clamd about a file's bytes."""

import io
import logging
from typing import Literal

from aioclamd import BufferTooLongError, ClamdAsyncClient, ClamdError, ConnectionTimeoutError
from yarl import URL

from handrail.protocol.errors import HandrailError
from handrail.server.options import Options

_PIECE = 2**18
log = logging.getLogger(__name__)


class _InLargePieces(io.BytesIO):
    """The client asks for a kilobyte at a time, each in a thread."""

    def read(self, _: int | None = -1, /) -> bytes:
        return super().read(_PIECE)


async def scan(content: bytes, options: Options) -> Literal["clean", "unscanned"]:
    """Raises HandrailError unless the file may be sent."""
    if not options.clamd:
        return "unscanned"
    address = URL(f"//{options.clamd}")
    client = ClamdAsyncClient(address.host, address.port, options.scan_seconds)
    try:
        answer = await client.instream(_InLargePieces(content))
    except (ClamdError, OSError) as error:
        log.warning("A file was withheld, as clamd failed: %r", error)
        raise _not_scanned(_in_words(error)) from None
    status, finding = (answer or {}).get("stream", ("ERROR", None))
    if status == "OK":
        return "clean"
    if status == "FOUND":
        raise HandrailError(f"Withheld: the virus scanner found {finding[:100]} in it.")
    raise _not_scanned("gave no verdict")


def _in_words(error: Exception) -> str:
    if isinstance(error, ConnectionTimeoutError):
        return "did not answer in time"
    if isinstance(error, BufferTooLongError):
        return "takes no file so large"
    return "is down, or takes no file so large"  # past its limit, clamd often just hangs up


def _not_scanned(cause: str) -> HandrailError:
    return HandrailError(f"Withheld: the virus scanner {cause}. Tell the server's operator.")
