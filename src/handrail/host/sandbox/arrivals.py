"""Undoes what the sandbox could not prevent: new protected files, and replaced links."""

import json
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from handrail.host.files import anchored
from handrail.host.paths import parents, place_of
from handrail.host.sandbox.contract import Confinement
from handrail.host.sandbox.survey import Findings, Surveys
from handrail.host.text import displayable

_MAX_NOTICES = 10


class _Record(msgspec.Struct):
    """How things stood when a command began."""

    folders: Sequence[str]
    root: str | None
    worktree: str | None
    excluded: list[str]
    known: dict[str, str | None]
    originals: set[tuple[str, int, int] | None]


class Arrivals:
    def __init__(self, surveys: Surveys, confinement: Confinement, record: _Record) -> None:
        self._surveys, self._confinement, self._record = surveys, confinement, record
        self._file = confinement.records and Path(f"{confinement.records}-{os.urandom(8).hex()}")

    @classmethod
    def begin(cls, surveys: Surveys, confinement: Confinement, findings: Findings) -> "Arrivals":
        known = _with_targets(findings)
        originals = {_identity(path) for path, link in known.items() if not link}
        places = confinement.folders, confinement.root, confinement.worktree
        arrivals = cls(surveys, confinement, _Record(*places, findings.excluded, known, originals))
        arrivals._save()
        return arrivals

    def present(self) -> dict[str, str | None]:
        return _with_targets(self._surveys.look(self._confinement))

    def accept_all_but(self, earlier: dict[str, str | None]) -> None:
        now = self.present()
        gone = earlier.keys() - now.keys()
        kept = {path: target for path, target in self._record.known.items() if path not in gone}
        self._record.known = kept | dict(now.items() - earlier.items())
        self._save()

    def end(self) -> list[str]:
        notices, file, self._file = self.undo(), self._file, None
        if file:
            file.unlink(missing_ok=True)
        return notices

    def undo(self, in_place: bool = False) -> list[str]:
        now, known, notices = self.present(), self._record.known, []
        for path in sorted(now.keys() | known.keys()):
            target = known.get(path)
            if any(parent in now for parent in parents(path)):
                continue  # it is in a read-only folder, or goes with a new one
            if path in known and (target is None or now.get(path) == target):
                continue
            if target is None and _identity(path) in self._record.originals - {None}:
                continue  # the user has moved the folder that it is in
            shown = place_of(path, self._confinement.folders).shown
            try:
                if path in now:
                    kept = _renamed(path) if in_place else self._set_aside(path)
                    notices.append(
                        f"{shown} appeared while a sandboxed command ran. Such a file can make "
                        f"things run outside the sandbox, so it was moved to {kept}."
                    )
                if target is not None:
                    with _folder_of(path) as folder:
                        os.symlink(target, os.path.basename(path), dir_fd=folder)
                    notices.append(f"The protected link {shown} was changed, and is put back.")
            except OSError as error:
                notices.append(
                    f"{shown} changed while a sandboxed command ran, and that could not be undone "
                    f"({error.strerror}). Look at it: it can make things run outside the sandbox."
                )
        if len(notices) > _MAX_NOTICES:
            notices[_MAX_NOTICES:] = [f"There are {len(notices) - _MAX_NOTICES} more like these."]
        return [displayable(notice) for notice in notices]

    def _save(self) -> None:
        if self._file:
            # JSON of the standard library, which can hold names that are not UTF-8.
            text = json.dumps(msgspec.to_builtins(self._record))
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._file.write_text(text)

    def _set_aside(self, path: str) -> str:
        """It is kept, because the user may have made it."""
        name, tag = os.path.basename(path), os.urandom(3).hex()
        store = os.path.join(self._confinement.cache_folder, "set-aside")
        os.makedirs(store, 0o700, exist_ok=True)
        kept = os.path.join(store, f"{name}.{tag}")
        with _folder_of(path) as folder:
            try:
                os.rename(name, kept, src_dir_fd=folder)
            except OSError:  # as from another file system
                return _renamed(path)
        return kept


def remove_new_sockets(surveys: Surveys, confinement: Confinement, before: Findings) -> None:
    """`bind` passes the clerk. A socket holds nothing, but would be in a real file's way."""
    for path in {*surveys.look(confinement).protected} - {*before.protected}:
        with suppress(OSError):
            if stat.S_ISSOCK(os.lstat(path).st_mode):
                with _folder_of(path) as folder:
                    os.unlink(os.path.basename(path), dir_fd=folder)


def undo_unfinished(
    records: str, is_protected: Callable[[str], bool], protected_names: Sequence[str]
) -> None:
    """With no engine to tell the user where a file went, it stays in sight."""
    for file in list(Path(records).parent.glob(f"{Path(records).name}-*")):
        try:
            record = msgspec.convert(json.loads(file.read_text()), _Record)
        except ValueError:  # the engine died as it wrote this one
            continue
        confinement = Confinement(
            record.folders,
            is_protected,
            protected_names,
            _excluded_in(record),
            hidden=(),
            cache_folder="",
            root=record.root,
            worktree=record.worktree,
        )
        Arrivals(Surveys(), confinement, record).undo(in_place=True)
        file.unlink()


def _excluded_in(record: _Record) -> Callable[[str], bool]:
    tops = [top for top in (*record.folders, record.root, record.worktree) if top]
    excluded = set(record.excluded)
    return lambda path: any(os.path.join(top, path.rstrip("/")) in excluded for top in tops)


def _renamed(path: str) -> str:
    """Under another name it is harmless too."""
    kept = f"{path}.set-aside-{os.urandom(3).hex()}"
    with _folder_of(path) as folder:
        names = os.path.basename(path), os.path.basename(kept)
        os.rename(*names, src_dir_fd=folder, dst_dir_fd=folder)
    return kept


def _with_targets(findings: Findings) -> dict[str, str | None]:
    """Each protected path and, if it is a link, where that leads."""
    targets: dict[str, str | None] = dict.fromkeys(findings.protected)
    for path in targets:
        with suppress(OSError):
            targets[path] = os.readlink(path)
    return targets


def _identity(path: str) -> tuple[str, int, int] | None:
    with suppress(OSError):
        status = os.lstat(path)
        return os.path.basename(path), status.st_dev, status.st_ino
    return None


@contextmanager
def _folder_of(path: str) -> Iterator[int]:
    """Opened step by step, for another job may have swapped in a link that leads elsewhere."""
    with anchored(path) as (folder, _):
        assert folder is not None  # as it is on Windows, which has no sandbox
        mode = os.fstat(folder).st_mode
        locked = mode & 0o300 != 0o300  # which a command can do, to keep its file in place
        if locked:
            os.chmod(f"/dev/fd/{folder}", mode | 0o300)
        try:
            yield folder
        finally:
            if locked:
                os.chmod(f"/dev/fd/{folder}", mode)
