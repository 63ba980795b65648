"""Reads excluded files, so that their lines can be kept out of an unsandboxed command's output."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from handrail.host.text import as_text, displayable

MAX_FILES = 2000  # of each excluded folder
MAX_BYTES = 2**20  # in all


def texts_of(excluded: Iterable[str]) -> Iterator[str]:
    """The smallest first: secrets are short, and what is large is mostly excluded for its size."""
    room = MAX_BYTES
    for size, path in sorted(file for top in excluded for file in islice(_files(top), MAX_FILES)):
        if room <= 0:
            return
        with suppress(OSError), open(path, "rb") as stream:
            if decoded := as_text(stream.read(min(size, room))):
                room -= size
                yield displayable(decoded.text)


def _files(top: str) -> Iterator[tuple[int, str]]:
    below = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    # A command can make a link, which must not send this through the whole machine.
    for path in below if os.path.isdir(top) and not os.path.islink(top) else [top]:
        with suppress(OSError):
            if stat.S_ISREG((status := os.stat(path)).st_mode):
                yield status.st_size, path
