"""Turns a full disk or damage into a clear error, wherever in a read or write it shows."""

import sqlite3
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec

from handrail.protocol.errors import HandrailError

T = TypeVar("T")
Decode = Callable[[bytes], T]
_IF_DAMAGED = (
    "If it is damaged, run `handrail engine stop` and move its folder aside. Then start a new "
    "history, or use `handrail backup restore`."
)
_ADVICE = {
    sqlite3.SQLITE_FULL: "Free some space, and try again.",
    sqlite3.SQLITE_IOERR: "If the disk or a quota is full, free some space, and try again.",
    sqlite3.SQLITE_BUSY: "Close the program that has it open.",
    **dict.fromkeys(
        (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY),
        "Check that its folder is writable and has room.",
    ),
}


class StoreError(HandrailError):
    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause}. Nothing was deleted. {advice}")
        self.cause, self.advice = cause, advice


def explained(path: str, error: Exception) -> StoreError:
    advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _IF_DAMAGED)
    return StoreError(f"Cannot use the history in {path}: {error}", advice)


def decoder(kind: Any) -> Decode[Any]:
    """SQLite keeps no checksums, so damage within a record shows only here."""
    built = cache(lambda: msgspec.msgpack.Decoder(kind))  # most starts read none of most kinds

    def decode_stored(record: bytes) -> Any:
        try:
            return built().decode(record)
        except (msgspec.DecodeError, UnicodeDecodeError, TypeError) as error:
            raise StoreError(
                f"A record in this workspace's history is damaged: {error}",
                "Other chats may be whole; `handrail chats delete ID` removes a damaged one.",
            ) from None

    return decode_stored


def _explaining(method: Callable[..., T]) -> Callable[..., T]:
    def call(cursor: sqlite3.Cursor, *arguments: object) -> T:
        try:
            return method(cursor, *arguments)
        except sqlite3.DatabaseError as error:
            assert isinstance(cursor.connection, Database)
            raise explained(cursor.connection.path, error) from None

    return call


class _Cursor(sqlite3.Cursor):
    execute = _explaining(sqlite3.Cursor.execute)
    fetchone = _explaining(sqlite3.Cursor.fetchone)
    fetchall = _explaining(sqlite3.Cursor.fetchall)
    __next__ = _explaining(sqlite3.Cursor.__next__)


class Database(sqlite3.Connection):
    def __init__(self, path: str) -> None:
        super().__init__(path, isolation_level=None)
        self.path = path

    def execute(self, query: str, values: Any = (), /) -> sqlite3.Cursor:
        cursor = self.cursor(_Cursor)
        cursor.execute(query, values)
        return cursor
