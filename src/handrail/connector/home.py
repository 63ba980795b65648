"""What is kept of browser connectors, in one private folder. Only the broker writes these files."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from handrail.protocol.connector import Site
from handrail.protocol.errors import HandrailError

T = TypeVar("T")


class Pairing(Struct):
    id: str
    secret: str
    site: Site


class Roster(Struct):
    port: int | None = None  # connectors find the broker by it, so it outlives the process
    pairings: dict[str, Pairing] = {}  # by site


class Home:
    def __init__(self, data_folder: str) -> None:
        self.data_folder = data_folder
        self.folder = Path(data_folder, "connector")
        self.roster_file = self.folder / "pairings.json"
        self.endpoint_file = self.folder / "broker.json"
        self.diagnostics_file = self.folder / "diagnostics.json"
        self.managed_folder = self.folder / "extension"

    def make(self) -> None:
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(0o700, parents=True, exist_ok=True)

    def roster(self) -> Roster:
        try:
            return read(self.roster_file, Roster) or Roster()
        except msgspec.DecodeError:
            raise HandrailError(
                f"{self.roster_file} is damaged. Delete it, and pair the connector again."
            ) from None


def read(file: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except FileNotFoundError:
        return None


def write(file: Path, value: object, is_durable: bool = False) -> None:
    draft = file.with_suffix(".new")
    draft.touch(0o600)
    with draft.open("wb") as stream:
        stream.write(msgspec.json.encode(value))
        if is_durable:
            stream.flush()
            os.fsync(stream.fileno())
    draft.replace(file)
