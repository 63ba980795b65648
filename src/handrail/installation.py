"""Keeps a running process from mixing its code with that of a later installation.

Much is imported only when it is first needed, and an installer or git may have replaced it.
"""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from handrail.protocol.errors import HandrailError

REPLACED = (
    "Handrail was upgraded or removed while it ran. Finished steps are saved. "
    "Go on with `handrail tasks resume`, or in VS Code reload the window and resume."
)


class ReplacedError(HandrailError):
    """Not an ImportError, which a library would take for the lack of an optional package."""

    def __init__(self) -> None:
        super().__init__(REPLACED)


class _Guard:
    """An import finder that finds nothing, and only refuses."""

    def __init__(self) -> None:
        self.has_tripped = False
        self._began = time.time_ns()
        self._dates: dict[str, int | None] = {}

    def look_at(self, package: str) -> None:
        """An installer writes all of a package's files anew, so one of them tells."""
        if file := getattr(sys.modules.get(package), "__file__", None):
            try:
                date = os.stat(file).st_mtime_ns
            except OSError:
                date = None
            if self._dates.setdefault(package, date) != date:
                self.has_tripped = True

    def look_at_module(self, stem: str) -> None:
        """In a checkout, git writes only the files that differ. The others are safe to import."""
        for file in (stem + ".py", os.path.join(stem, "__init__.py"), os.path.dirname(stem)):
            with suppress(OSError):  # the folder tells of a module that has gone
                # A date in the future is that of a wrong clock.
                self.has_tripped |= self._began < os.stat(file).st_mtime_ns <= time.time_ns()
                return

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        package = name.partition(".")[0]
        if package not in sys.stdlib_module_names:
            if package != "handrail":
                self.look_at(package)
            elif path:
                self.look_at_module(os.path.join(path[0], name.rpartition(".")[2]))
            check()


_guard = _Guard()


def guard_imports() -> None:
    if _guard not in sys.meta_path:
        _guard.look_at("handrail")
        sys.meta_path.insert(0, _guard)


def is_replaced() -> bool:
    """Never, in a process that does not guard its imports."""
    if _guard in sys.meta_path:
        _guard.look_at("handrail")
    return _guard.has_tripped


def check() -> None:
    if is_replaced():
        raise ReplacedError


def python(*arguments: str) -> list[str]:
    """The command for a helper process of this very build."""
    if arguments[0] == "-m" and _guard in sys.meta_path:
        site = os.path.dirname(os.path.dirname(__file__))
        _guard.look_at_module(os.path.join(site, *arguments[1].split(".")))
    check()
    # -P keeps the working folder, which may be the user's project, off the import path.
    return [sys.executable, "-P", *arguments]
