"""Where a baseline finds earlier content: in git where git has the very bytes, else in a copy."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Collection
from typing import IO

MAX_COPY_BYTES = 8 * 2**20
MAX_COPIES_BYTES = 256 * 2**20
_GIT_SECONDS = 60


def object_id(content: bytes) -> bytes:
    """What git would call this content if no filter or line-ending rule applied."""
    hasher = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    hasher.update(content)
    return hasher.digest()


class Contents:
    def __init__(self, scratch_folder: str) -> None:
        self.copied_bytes = 0
        self._scratch_folder = scratch_folder
        self._scratch: IO[bytes] | None = None
        self._places: dict[
            bytes, tuple[int, int] | str
        ] = {}  # in the scratch file, or a repository

    def __contains__(self, key: bytes) -> bool:
        return key in self._places

    def has_room(self, size: int) -> bool:
        return size <= MAX_COPY_BYTES and self.copied_bytes + size <= MAX_COPIES_BYTES

    def note_in_git(self, key: bytes, repository: str) -> None:
        self._places.setdefault(key, repository)

    def copy(self, key: bytes, content: bytes) -> None:
        if key not in self._places and self.has_room(len(content)):
            # It has no name, so that no crash can leave copies behind.
            import tempfile

            self._scratch = self._scratch or tempfile.TemporaryFile(dir=self._scratch_folder)  # noqa: SIM115
            self._scratch.seek(self.copied_bytes)
            self._scratch.write(content)
            self._places[key] = (self.copied_bytes, len(content))
            self.copied_bytes += len(content)

    def fetch(self, keys: Collection[bytes]) -> dict[bytes, bytes]:
        """Those that can still be had, each checked against its key."""
        found: list[bytes] = []
        wanted: dict[str, list[bytes]] = {}
        for key in keys:
            place = self._places.get(key)
            if isinstance(place, str):
                wanted.setdefault(place, []).append(key)
            elif place and self._scratch:
                self._scratch.seek(place[0])
                found.append(self._scratch.read(place[1]))
        for repository, ids in wanted.items():
            found += _git_objects(repository, ids)
        return {object_id(content): content for content in found}


def git_index(folder: str) -> dict[str, bytes]:
    """The object id of each tracked file below the folder. Empty if git cannot tell."""
    index = {}
    for row in _git(folder, ["ls-files", "--stage", "-z"]).split(b"\0")[:-1]:
        facts, _, name = row.partition(b"\t")
        path = folder + os.sep + os.fsdecode(name).replace("/", os.sep)
        index[path] = bytes.fromhex(facts.split()[1].decode())
    return index


def _git_objects(repository: str, ids: list[bytes]) -> list[bytes]:
    output = _git(repository, ["cat-file", "--batch"], "".join(f"{i.hex()}\n" for i in ids))
    objects, position = [], 0
    while (end := output.find(b"\n", position)) >= 0:
        header, position = output[position:end].split(), end + 1
        if len(header) == 3:
            objects.append(output[position : position + int(header[2])])
            position += int(header[2]) + 1
    return objects


def _git(folder: str, arguments: list[str], feed: str = "") -> bytes:
    """These two commands only read; the options keep a repository from running anything."""
    program = shutil.which("git", path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            [program or "", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=env | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"},
            input=feed.encode(),
            capture_output=True,
            timeout=_GIT_SECONDS,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return b""
