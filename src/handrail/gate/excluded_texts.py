"""Reads excluded files, so that their lines can be kept out of what unsandboxed programs print."""

import functools
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from handrail.host.text import as_text, displayable
from handrail.policy.privacy import Privacy
from handrail.protocol.effects import RunCommand

MAX_FILES = 2000  # of each excluded folder
MAX_BYTES = 2**20  # in all
MAX_NAMED_BYTES = 8 * 2**20  # and of those that a command names
_MAX_WORDS = 200
_TICK_NS = 2 * 10**9  # a second write within a tick of the file system leaves the times alone

_File = tuple[int, str, int]  # size, path and time of the last change


def texts_of(excluded: Iterable[str]) -> tuple[str, ...]:
    files = _listed(excluded)
    settled = time.time_ns() - _TICK_NS
    read = _read_once if all(changed < settled for _, _, changed in files) else _read
    return read(files, MAX_BYTES)


def named_by(command: RunCommand, privacy: Privacy) -> list[str]:
    """The excluded paths and patterns among its words, wherever they lead."""
    words = command.words or re.findall(r"""[^\s"'`;|&<>()=]+""", command.command)
    named = []
    for word in words[:_MAX_WORDS]:
        path = os.path.normpath(os.path.join(command.cwd.path, os.path.expanduser(word)))
        is_a_name = "*" in word or os.access(path, os.F_OK)
        if is_a_name and privacy.excludes(path + os.sep * os.path.isdir(path)):
            named.append(path)
    return named


def named_texts(named: Iterable[str]) -> tuple[str, ...]:
    import glob

    patterns = (glob.escape(path).replace("[*]", "*") for path in named)
    paths = (path for pattern in patterns for path in islice(glob.iglob(pattern), MAX_FILES))
    return _read(_listed(paths), MAX_NAMED_BYTES)


def _listed(tops: Iterable[str]) -> tuple[_File, ...]:
    """The smallest first: secrets are short, and what is large is mostly excluded for its size."""
    return tuple(sorted({file for top in tops for file in islice(_files(top), MAX_FILES)}))


def _read(files: tuple[_File, ...], room: int) -> tuple[str, ...]:
    texts = []
    for size, path, _ in files:
        if room <= 0:
            break
        with suppress(OSError), open(path, "rb") as stream:
            if decoded := as_text(stream.read(min(size, room))):
                room -= size
                texts.append(displayable(decoded.text))
    return tuple(texts)


_read_once = functools.lru_cache(2)(_read)


def _files(top: str) -> Iterator[_File]:
    below = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    # A command can make a link, which must not send this through the whole machine.
    for path in below if os.path.isdir(top) and not os.path.islink(top) else [top]:
        with suppress(OSError):
            if stat.S_ISREG((status := os.stat(path)).st_mode):
                yield status.st_size, path, max(status.st_ctime_ns, status.st_mtime_ns)
