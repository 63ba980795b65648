"""A file as the model should see it: the editor's unsaved text if there is any, else the disk's."""

import os
from contextlib import suppress

from msgspec import Struct

from handrail.host import files
from handrail.host.editors import UnsavedBuffer
from handrail.host.text import Decoded, decode
from handrail.policy.redaction import Redactor
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError
from handrail.tools import notebooks
from handrail.tools.base import Bench


class Document(Struct, frozen=True):
    place: Place
    raw: bytes
    digest: str
    encoding: str | None
    buffer: UnsavedBuffer | None

    @property
    def is_notebook(self) -> bool:
        return self.place.path.endswith(".ipynb")

    def decode(self) -> Decoded:
        decoded = decode(self.raw, self.encoding)
        if decoded.is_binary:
            raise HandrailError(
                f"{self.place.shown} is a binary file of {len(self.raw):,} bytes. "
                "If it is text, such as UTF-16 without a byte-order mark, name its encoding."
            )
        return decoded.in_lines()

    def view(self, text: str, bench: Bench) -> str:
        """What the model reads. It is masked whole, since a page may begin inside a key."""
        redactor = _also_in(self.encoding, bench.redactor) if self.encoding else bench.redactor
        return redactor.mask((notebooks.render(text) if self.is_notebook else None) or text)


def _also_in(encoding: str, redactor: Redactor) -> Redactor:
    """Secrets are known as UTF-8. Another encoding makes other letters of the same bytes."""
    known = list(redactor.known)
    for value in redactor.known:
        with suppress(UnicodeError):
            known.append(value.encode(errors="surrogateescape").decode(encoding, "surrogateescape"))
    return Redactor(known)


async def load(place: Place, bench: Bench, encoding: str | None) -> Document | None:
    if buffer := await bench.editors.buffer(place.path):
        text = buffer.text.encode()
        return Document(place, text, files.digest(text), None, buffer)
    raw = files.read(place.path, bench.max_file_bytes)
    if raw is None:
        return None
    if encoding:
        decode(raw, encoding)  # remember only a name that works
        bench.encodings[place.path] = encoding
    return Document(place, raw, files.digest(raw), bench.encodings.get(place.path), None)


async def load_existing(place: Place, bench: Bench, encoding: str | None) -> Document:
    if document := await load(place, bench, encoding):
        return document
    import difflib

    similar = difflib.get_close_matches(os.path.basename(place.path), files.beside(place.path))
    hint = f"Similar names there: {', '.join(similar)}." if similar else "Look with list_files."
    raise HandrailError(f"{place.shown} does not exist. {hint}")
