"""Bytes to text and back, with nothing lost and nothing guessed."""

import codecs
import re

from msgspec import Struct

from handrail.protocol.errors import HandrailError

_MARKS = (  # UTF-32 first: its little-endian mark begins with UTF-16's
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SURROGATE = re.compile("[\ud800-\udfff]")


class Decoded(Struct, frozen=True):
    text: str
    encoding: str = "utf-8"
    mark: bytes = b""
    is_stored_with_cr: bool = False

    @property
    def is_binary(self) -> bool:
        return "\0" in self.text[:8000]

    @property
    def has_unknown_bytes(self) -> bool:
        return not self.text.isascii() and bool(_SURROGATE.search(self.text))

    def in_lines(self) -> "Decoded":
        """With LF for CR, if CR alone ends its lines."""
        if "\n" in self.text or "\r" not in self.text:
            return self
        return Decoded(self.text.replace("\r", "\n"), self.encoding, self.mark, True)

    def encode(self, text: str) -> bytes:
        """`text` the way this file stores it."""
        if self.is_stored_with_cr:
            text = text.replace("\n", "\r")
        try:
            return self.mark + text.encode(self.encoding, _errors(self.encoding))
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise HandrailError(
                f"{character!r} cannot be stored in {self.encoding}. Use an escape or other text."
            ) from None


def decode(raw: bytes, encoding: str | None = None) -> Decoded:
    """A byte-order mark decides; otherwise the named encoding, or UTF-8."""
    marked = (pair for pair in _MARKS if raw.startswith(pair[0]))
    mark, encoding = next(marked, (b"", encoding or "utf-8"))
    try:
        return Decoded(raw[len(mark) :].decode(encoding, _errors(encoding)), encoding, mark)
    except (LookupError, UnicodeError) as error:
        raise HandrailError(f"Cannot read this as {encoding}: {error}.") from None


def as_text(raw: bytes) -> Decoded | None:
    """None for binary content."""
    try:
        decoded = decode(raw)
    except HandrailError:
        return None
    return None if decoded.is_binary else decoded


def displayable(text: str) -> str:
    """Bytes that could not be decoded become U+FFFD. Never write the result to a file."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def for_display(raw: bytes | None) -> str | None:
    decoded = None if raw is None else as_text(raw)
    return displayable(decoded.text) if decoded else None


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `splitlines`, only LF ends one."""
    *whole, rest = text.split("\n")
    lines = [line + "\n" for line in whole]
    return [*lines, rest] if rest else lines


def lines_of(text: str) -> list[str]:
    """Without their endings."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _errors(encoding: str) -> str:
    return "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
