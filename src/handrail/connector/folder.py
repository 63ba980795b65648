"""The managed folder, which the user loads into the browser once, and Handrail keeps current."""

import ctypes
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from handrail.connector.home import Home
from handrail.connector.wording import HOW_TO_PAIR
from handrail.host.bundles import CHECKOUT, EXTENSION, Bundle, copy_sources
from handrail.host.lock import locked
from handrail.protocol.errors import HandrailError, UsageError
from handrail.protocol.methods.connectors import ConnectorFolder

_BUILT = "extension/dist/connector"  # in the sources, and in the VSIX
_BUNDLE = Bundle("browser connector", "connector", _BUILT, "connector")
_AT_FDCWD, _EXCHANGE = -100, 2  # Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP

_STEPS = [
    "Open chrome://extensions in Chrome, Edge or Brave, and switch on Developer mode.",
    "Press Load unpacked, and choose this folder. Updates then arrive by themselves.",
    "Open the connector from the browser's toolbar, and choose a site.",
    f"{HOW_TO_PAIR}, and paste the value into the connector.",
]


def prepare(home: Home, source: str | Path | None = None) -> ConnectorFolder:
    """`source` is the built connector's folder or a VSIX; by default that of this Handrail."""
    target = home.managed_folder
    try:
        home.make()
        with tempfile.TemporaryDirectory(prefix="staging-", dir=home.folder) as scratch:
            staged = _stage(Path(source) if source else EXTENSION.carried(), Path(scratch))
            # After an update, the engines of all windows come at once.
            with locked(str(home.folder / "folder.lock")):
                if _contents(staged) != _contents(target):
                    _put_in_place(staged, target)
    except (OSError, zipfile.BadZipFile) as error:
        raise HandrailError(f"Cannot prepare {target}: {error}. Put that right first.") from None
    return ConnectorFolder(str(target), _STEPS)


def refresh(home: Home, vsix: Path) -> None:
    if home.managed_folder.exists():
        prepare(home, vsix)


def _stage(source: Path | None, scratch: Path) -> Path:
    staged = scratch / _BUILT
    if source is None:
        copy_sources(CHECKOUT, scratch)
        _BUNDLE.build(scratch)
    elif source.is_file():
        with zipfile.ZipFile(source) as vsix:
            vsix.extractall(scratch, (name for name in vsix.namelist() if name.startswith(_BUILT)))
    elif (source / "manifest.json").is_file():
        shutil.copytree(source, staged)
    if not (staged / "manifest.json").is_file():
        raise UsageError(f"{source} holds no built connector. Name its folder, or Handrail's VSIX.")
    return staged


def _contents(folder: Path) -> dict[Path, bytes]:
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def _put_in_place(staged: Path, target: Path) -> None:
    """The browser sees all of the old files or all of the new ones."""
    if not target.exists():
        staged.rename(target)
    elif not _exchange(os.fsencode(staged), os.fsencode(target)):
        old = target.rename(staged.with_name("old"))
        try:
            staged.rename(target)
        except OSError:
            old.rename(target)
            raise


def _exchange(one: bytes, other: bytes) -> bool:
    """Windows, and some file systems, cannot swap two folders in one step."""
    if sys.platform == "win32":
        return False
    elif sys.platform == "darwin":  # noqa: RET505 (mypy reads only this form)
        return not ctypes.CDLL(None).renamex_np(one, other, _EXCHANGE)
    else:
        swap = getattr(ctypes.CDLL(None), "renameat2", None)  # not in every C library
        return swap is not None and not swap(_AT_FDCWD, one, _AT_FDCWD, other, _EXCHANGE)
