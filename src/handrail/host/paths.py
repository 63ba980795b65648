"""Turns the path that a model gave into the place that it really names."""

import os
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from handrail.host.text import displayable
from handrail.protocol.effects import MAX_PATH_CHARACTERS, Place
from handrail.protocol.errors import HandrailError


def locate(path: str, folders: Sequence[str]) -> Place:
    """`folders` hold no links; a relative path starts at the first."""
    if "\0" in path or len(path) > MAX_PATH_CHARACTERS:
        raise HandrailError("That is not a valid path: it is too long or holds a NUL.")
    named = os.path.join(folders[0], os.path.expanduser(path))
    real = os.path.realpath(named)
    if displayable(real) != real:
        raise HandrailError(f"{path} leads to a name that is not UTF-8. Use a command for it.")
    return replace(place_of(real, folders), named=os.path.normpath(named))


def place_of(real: str, folders: Sequence[str]) -> Place:
    folder = next((folder for folder in folders if is_within(real, folder)), None)
    shown = real
    if folder == folders[0]:
        shown = real[len(folders[0]) :].lstrip(os.sep).replace(os.sep, "/") or "."
    return Place(real, shown, folder, real)


def parents(path: str) -> Iterator[str]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def moved(path: str, old: str, new: str) -> str:
    """Where the path leads once the folder `old` has become `new`."""
    return new + path[len(old) :] if is_within(path, old) else path


def nearest_folder(path: str) -> str:
    """The closest folder above the path that exists."""
    while not os.path.isdir(path := os.path.dirname(path)) and os.path.dirname(path) != path:
        pass
    return path
