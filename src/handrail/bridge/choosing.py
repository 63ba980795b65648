"""Which window a request is for."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from handrail.bridge.errors import HOW_TO_ENABLE, BridgeError, GoneError
from handrail.bridge.link import Link
from handrail.bridge.registry import OPEN, Registry, Window

PROBE_SECONDS = 5
_POLL_SECONDS = 0.1

Rule = Callable[[list[Window]], list[Window]]  # keeps those that match, or raises


def connect(registry: Registry, rule: Rule, seconds: float) -> Link:
    """To the one live window that the rule leaves. A stale record never makes it ambiguous."""
    gone: set[str] = set()  # their files cannot always be removed
    while True:
        matches = rule([window for window in registry.windows() if window.id not in gone])
        if len(matches) > 1 and (dead := {w.id for w in matches if state_of(w) == "gone"}):
            gone |= dead
            continue
        try:
            return Link(only(matches), seconds)
        except GoneError:
            gone.add(matches[0].id)


def only(matches: list[Window]) -> Window:
    if len(matches) > 1:
        raise _refusal("ambiguous-window", "Several windows match.", matches)
    return matches[0]


def rule_for(target: object, registry: Registry, seconds: float) -> Rule:
    match target:
        case "current":
            return Current(registry, seconds)
        case str(id) | {"windowId": str(id)}:
            return with_id(id)
        case {"workspace": str(path)} if path and "\0" not in path:
            return with_workspace(path)
    raise BridgeError(
        "invalid-request",
        'A target is "current", "all", a window\'s id, {"windowId": ID} or {"workspace": PATH}.',
    )


def state_of(window: Window, seconds: float = PROBE_SECONDS) -> str:
    try:
        Link(window, seconds).close()
    except GoneError:
        return "gone"
    except BridgeError as error:
        return error.kind.removeprefix("window-")
    return "ready" if window.is_connected else "disconnected"


def with_id(id: str) -> Rule:
    def rule(windows: list[Window]) -> list[Window]:
        matches = [window for window in windows if window.id == id]
        return _required(matches, f"There is no window {id}. A reload gives a new id.", windows)

    return rule


def with_workspace(path: str) -> Rule:
    def rule(windows: list[Window]) -> list[Window]:
        present, real = _present(windows), _real(path)
        exact = [
            window
            for window in present
            if real in map(_real, filter(None, [*window.folders, window.workspace_file]))
        ]
        return _required(exact or containing(path, present), f"No window has {path}.", windows)

    return rule


def working_on(folder: str) -> Rule:
    """For the agent, which is never given a window of another project."""

    def rule(windows: list[Window]) -> list[Window]:
        present = _present(windows)
        inside = [w for w in present if any(_holds(folder, own) for own in w.folders)]
        if matches := containing(folder, present) or inside:
            return matches
        raise BridgeError("window-not-found", f"No window with the bridge on has {folder} open.")

    return rule


class Current:
    """The terminal's own window, else the one that contains this folder, else the only one."""

    def __init__(self, registry: Registry, seconds: float) -> None:
        self.reason = ""
        self._registry, self._deadline = registry, time.monotonic() + seconds

    def __call__(self, windows: list[Window]) -> list[Window]:
        closed = self._registry.just_closed()
        if len(windows) == 1 and not closed:  # every rule would give it
            self.reason = "it is the only window"
            return windows
        if own := _own([*closed, *windows]):
            self.reason = "this terminal belongs to it"
            return [self._successor(own) if own in closed else own]
        present = _present(windows)
        with suppress(OSError):  # the current folder may have been removed
            if matches := containing(os.getcwd(), present):
                self.reason = "it contains the current folder"
                return matches
        self.reason = "it is the only window"
        return _required(present, "", windows)

    def _successor(self, closed: Window) -> Window:
        while time.monotonic() < self._deadline:
            if (own := _own(self._registry.windows())) and own.started >= closed.started:
                return own
            time.sleep(_POLL_SECONDS)
        cause = "This terminal's window has closed, or is still reloading."
        raise _refusal("window-not-found", cause, self._registry.windows())


def containing(path: str, windows: Sequence[Window]) -> list[Window]:
    return [window for window in windows if any(_holds(folder, path) for folder in window.folders)]


def _own(windows: Sequence[Window]) -> Window | None:
    """The newest that started this process, through a terminal or through an extension."""
    by_age = sorted(windows, key=lambda window: window.started)
    owners = {pid: window for window in by_age for pid in window.terminals}
    owners |= {window.pid: window for window in by_age if window.file.endswith(OPEN)}
    if not owners:
        return None
    if sys.platform != "win32" and os.getsid(0) in owners:  # a terminal's shell leads a session
        return owners[os.getsid(0)]
    import psutil

    with suppress(psutil.Error):
        process: psutil.Process | None = psutil.Process()
        while process and process.pid not in owners:
            process = process.parent()
        return owners[process.pid] if process else None
    return None


def _present(windows: list[Window]) -> list[Window]:
    """A remote window that has lost its client counts only if there is no other."""
    return [window for window in windows if window.is_connected] or windows


def _required(matches: list[Window], cause: str, windows: list[Window]) -> list[Window]:
    if not windows:
        raise no_window()
    if not matches:
        raise _refusal("window-not-found", cause, windows)
    return matches


def no_window() -> BridgeError:
    return BridgeError("no-window", f"No window has the editor bridge on. {HOW_TO_ENABLE}")


def _refusal(kind: str, cause: str, windows: list[Window]) -> BridgeError:
    advice = " Choose one with --window ID:" * bool(windows)
    lines = [cause + advice, *(f"  {window}" for window in windows)]
    return BridgeError(kind, "\n".join(lines), {"candidates": [w.public for w in windows]})


def _holds(folder: str, path: str) -> bool:
    return os.path.join(_real(path), "").startswith(os.path.join(_real(folder), ""))


def _real(path: str) -> str:
    return os.path.normcase(os.path.realpath(os.path.expanduser(path)))
