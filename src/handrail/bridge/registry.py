"""The records that windows keep of themselves, one file each."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from handrail.bridge import registry_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

OPEN, CLOSED = ".json", ".closed"
_RELOAD_SECONDS = 120  # for which a closed window's terminals wait for it to come back
_MAX_RECORD_BYTES = 2**20


class Window:
    def __init__(self, file: str, record: Json) -> None:
        self.file = file
        self.id, self.name = str(record["windowId"]), str(record["name"])
        self.port, self.token = int(record["port"]), str(record["token"])
        self.pid, self.started = int(record["pid"]), float(record["startedAt"]) / 1000
        self.folders = list(map(str, record["folders"]))
        self.workspace_file: str | None = record["workspaceFile"]
        self.terminals = set(map(int, record["terminals"]))
        self.is_connected = bool(record["connected"])
        self.public = {name: value for name, value in record.items() if name != "token"}
        if not (0 < self.port < 2**16 and self.pid > 0 and self.token.isalnum()):
            raise ValueError

    def __str__(self) -> str:
        return f"{self.id} ({', '.join(self.folders) or 'no folder'})"

    def forget(self) -> None:
        """A window that is alive after all writes its record again."""
        with suppress(OSError):
            if self.terminals:
                os.utime(self.file)
                os.replace(self.file, self.file.removesuffix(OPEN) + CLOSED)
            else:
                os.remove(self.file)

    def has_ended(self) -> bool:
        import psutil

        try:  # a process that is younger than the record only has the same number
            return psutil.Process(self.pid).create_time() > self.started + 5
        except psutil.Error:
            return True


class Registry:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.folder = registry_folder(env)
        self.unreadable: set[str] = set()

    def windows(self) -> list[Window]:
        """Oldest first. Some may be dead: only a connection tells."""
        return sorted(self._read(OPEN), key=lambda window: window.started)

    def just_closed(self) -> list[Window]:
        recent = []
        for window in self._read(CLOSED):
            with suppress(OSError):
                if time.time() - os.path.getmtime(window.file) < _RELOAD_SECONDS:
                    recent.append(window)
                else:
                    os.remove(window.file)
        return recent

    def has_port(self, port: int | None) -> bool:
        return any(window.port == port for window in self._read(OPEN))

    def _read(self, ending: str) -> Iterator[Window]:
        names = []
        with suppress(OSError):
            names = [name for name in os.listdir(self.folder) if name.endswith(ending)]
        for file in (os.path.join(self.folder, name) for name in names):
            try:
                with open(file, "rb") as stream:
                    window = Window(file, json.loads(stream.read(_MAX_RECORD_BYTES)))
            except FileNotFoundError:
                continue
            except (OSError, ValueError, KeyError, TypeError):
                self.unreadable.add(file)
            else:
                yield window
