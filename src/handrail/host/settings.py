"""Reads and changes the user's `config.toml`."""

import os
import re
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from handrail.host import files
from handrail.host.text import decode, displayable
from handrail.protocol.errors import UsageError
from handrail.protocol.settings import Settings


def load_settings(path: str) -> Settings:
    try:
        raw = files.read(os.path.realpath(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if raw is None:
        return Settings()
    import tomllib

    text = displayable(decode(raw).text)  # a stray byte in a comment does no harm
    try:
        table = tomllib.loads(text)
        if "\ufffd" in repr(table):
            raise UsageError(f"{path} holds a name or value that is not UTF-8. Save it as UTF-8.")
        settings = msgspec.convert(table, Settings)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}.{_quote_line(text, str(error))}") from None
    except msgspec.ValidationError as error:
        from handrail.host.settings_faults import explain

        raise UsageError(f"{path}, {explain(text) or error}") from None
    if "tools" in table:
        from handrail.host.tool_rules import first_fault

        if fault := first_fault(settings.tools):
            raise UsageError(f"In {path}, {fault}")
    return settings


def save_settings(path: str, change: Callable[[MutableMapping[str, Any]], None]) -> None:
    """Comments, layout and encoding are kept."""
    import tomlkit

    load_settings(path)
    real = os.path.realpath(path)
    raw = files.read(real)
    decoded = decode(raw or b"")
    document = tomlkit.parse(decoded.text)
    change(document)
    text, written = tomlkit.dumps(document), None
    # A table that tomlkit adds among dotted keys takes in the settings below it.
    with suppress(tomlkit.exceptions.ParseError):
        written = _filled(tomlkit.parse(text).unwrap())
    if written != _filled(document.unwrap()):
        raise UsageError(
            f"{path} was not changed: that would displace other settings. Write its dotted keys, "
            "such as a.b.c = 1, under headings such as [a.b], and try again."
        )
    if decoded.text.count("\r\n") == decoded.text.count("\n") > 0:  # tomlkit adds lines with LF
        text = re.sub(r"\r?\n", "\r\n", text)
    files.save_private(real, raw, decoded.encode(text))


def save_values(path: str, values: Mapping[tuple[str, ...], object]) -> None:
    """Each is named by its tables and its key. None removes one."""

    def change(document: MutableMapping[str, Any]) -> None:
        for keys, value in values.items():
            _put(document, keys, value)

    if values:
        save_settings(path, change)


class LiveSettings:
    """Cheap enough for every step: the file is read again only when it has changed."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._stamp: object = None
        self._settings = Settings()

    def current(self) -> Settings:
        stamp = None
        with suppress(FileNotFoundError):
            status = os.stat(self._path)
            stamp = (status.st_ino, status.st_size, status.st_ctime_ns)
        if stamp != self._stamp:
            self._settings, self._stamp = load_settings(self._path), stamp
        return self._settings


def _put(table: MutableMapping[str, Any], keys: Sequence[str], value: object) -> None:
    key, *rest = keys
    if rest and key in table:
        _put(table[key], rest, value)
    elif value is None:
        table.pop(key, None)
    else:  # in one step: a table that is spread over the file loses what is put in a new part
        for inner in reversed(rest):
            value = {inner: value}
        table[key] = value


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    """Without its empty tables, which need no line in the file."""
    inner = {key: _filled(v) if isinstance(v, dict) else v for key, v in table.items()}
    return {key: value for key, value in inner.items() if value != {}}


def _quote_line(text: str, error: str) -> str:
    """Only the key: the value may be a secret."""
    if found := re.search(r"at line (\d+)", error):
        key, equals, _ = text.split("\n")[int(found[1]) - 1].partition("=")
        if equals:
            return f" Correct the value of `{key.strip()}`; text needs quotes."
    return " Correct that line."
