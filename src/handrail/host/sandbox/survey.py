"""Finds the protected and the excluded files in a tree, reading again only what has changed."""

import os
import sys
import threading
from contextlib import suppress

from msgspec import Struct

from handrail.host.folder_changes import Changes
from handrail.host.paths import is_within
from handrail.host.sandbox.contract import Confinement

# Large, and full of other people's certificates and editor settings that nothing here obeys.
DEPENDENCY_FOLDERS = frozenset({"node_modules", "site-packages", "dist-packages", ".venv", "venv"})
_MAX_SURVEYS = 4


class Findings(Struct):
    """Absolute paths. A folder stands for all that it holds."""

    protected: list[str]
    excluded: list[str]


class Surveys:
    def __init__(self) -> None:
        self._recent: list[_Survey] = []
        self._lock = threading.Lock()

    def look(self, confinement: Confinement) -> Findings:
        findings = Findings([], [])
        with self._lock:
            root, worktree = confinement.root, confinement.worktree
            tops = (root if root and is_within(f, root) else f for f in confinement.folders)
            for folder in dict.fromkeys((worktree, root) if worktree and root else tops):
                survey = next((s for s in self._recent if s.serves(folder, confinement)), None)
                self._recent = [other for other in self._recent if other is not survey]
                survey = survey or _Survey(folder, confinement)
                survey.add_to(findings)  # if this fails, the half-done survey is forgotten
                self._recent.append(survey)
            del self._recent[: -max(_MAX_SURVEYS, len(confinement.folders))]
        return findings


class _Survey:
    """Paths in here are relative to the root, and those of folders end with a slash."""

    def __init__(self, root: str, rules: Confinement) -> None:
        self._root, self._rules = os.path.join(root, ""), rules
        self._heads = {name.partition("/")[0] for name in rules.protected_names if "/" in name}
        self._changes = _watch_changes(self._root)
        self._names: dict[str, set[str]] = {}  # in each folder that was entered
        self._protected: set[str] = set()
        self._excluded: set[str] = set()

    def serves(self, root: str, rules: Confinement) -> bool:
        return (
            os.path.join(root, "") == self._root
            and rules.is_protected == self._rules.is_protected
            and rules.is_excluded == self._rules.is_excluded
        )

    def add_to(self, findings: Findings) -> None:
        due = sorted(self._changes.take(), reverse=True) if self._names else [""]
        self._names.setdefault("", set())
        while due:
            if (folder := due.pop()) in self._names:
                due += self._update(folder)
        findings.protected += [self._root + path.rstrip("/") for path in self._protected]
        findings.excluded += [self._root + path.rstrip("/") for path in self._excluded]

    def _update(self, folder: str) -> list[str]:
        """Gives the folders in it that are new, and so have to be read as well."""
        self._changes.follow(folder)  # first, so that nothing falls between the two
        known, names = self._names[folder], self._list(folder)
        self._names[folder] = names
        for name in known - names:
            self._forget(folder + name)
        inherited = bool(folder) and self._rules.is_protected(folder)
        new = [folder + name for name in names - known if self._judge(folder, name, inherited)]
        self._names.update((path, set()) for path in new)
        return new

    def _list(self, folder: str) -> set[str]:
        self._excluded.discard(folder)
        try:
            with os.scandir(f"{self._root}{folder}.") as found:  # the dot tests for entry too
                return {e.name + "/" if e.is_dir(follow_symlinks=False) else e.name for e in found}
        except (FileNotFoundError, NotADirectoryError):
            return set()
        except OSError:
            # One command could lock a folder and the next one open it again, to find it unguarded.
            self._excluded.add(folder)
            usual = (".git", *self._rules.protected_names)
            return self._names[folder] | {
                n for n in usual if os.path.lexists(self._root + folder + n)
            }

    def _forget(self, path: str) -> None:
        pending = [path]
        while pending:
            path = pending.pop()
            self._protected.discard(path)
            self._excluded.discard(path)
            if path in self._names:
                self._changes.drop(path)
                pending += [path + name for name in self._names.pop(path)]

    def _judge(self, folder: str, name: str, inherited: bool) -> bool:
        """Notes what the entry is, and says whether to look inside it."""
        path, is_folder = folder + name, name.endswith("/")
        if name.lower() in (".git", ".git/"):
            self._protected.add(path)
            return False
        if is_folder and name[:-1] in DEPENDENCY_FOLDERS:
            return False
        if name == ".env/" and os.path.exists(f"{self._root}{path}pyvenv.cfg"):
            return False
        # In a protected folder only a link adds anything: what it leads to.
        if os.path.islink(self._root + path) if inherited else self._rules.is_protected(path):
            self._protected.add(path)
        elif name.casefold() in self._heads and not os.path.isfile(self._root + path):
            self._protected.add(path)  # a link, such as `.github`, behind which protected ones lie
        if self._rules.is_excluded(path) and not _is_vendored_certificate(path):
            self._excluded.add(path)
            return False
        return is_folder


def _is_vendored_certificate(path: str) -> bool:
    return path.endswith(".pem") and "/vendor/" in f"/{path}"


def _watch_changes(root: str) -> Changes:
    if sys.platform == "linux":
        from handrail.host.inotify import AnnouncedChanges

        with suppress(OSError):
            return AnnouncedChanges(root)
    return Changes(root)
