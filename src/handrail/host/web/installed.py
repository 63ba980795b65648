"""Finds the user's Chrome, Chromium or Edge."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec

from handrail.host.environment import find_program
from handrail.host.paths import is_within
from handrail.protocol.errors import HandrailError

_ON_PATH = (
    *("google-chrome", "google-chrome-stable", "chromium", "chromium-browser"),
    *("microsoft-edge", "microsoft-edge-stable"),
)
_ON_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
_ON_WINDOWS = (("Google/Chrome", "chrome"), ("Chromium", "chrome"), ("Microsoft/Edge", "msedge"))
_SETTING = "`program` under [browser] in config.toml"


def find_browser(
    chosen: str | None,
    env: Mapping[str, str],
    workspace: Sequence[str],
    platform: str = sys.platform,
) -> str:
    """Raises an error that says how to get what is missing."""
    if find_spec("playwright") is None:
        raise HandrailError(
            "Browser checks need Handrail's `browser` extra. In Handrail's checkout, run "
            "`scripts/uv tool install --force '.[browser]'`, then try again."
        )
    for path in [_named(chosen, env)] if chosen else _usual(env, platform):
        if path and os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            spellings = (path, os.path.realpath(path))
            if not any(is_within(p, folder) for p in spellings for folder in workspace):
                return path
    if chosen:
        raise HandrailError(
            f"{chosen} is not a program outside the workspace. Set {_SETTING} to the full path "
            "of Chrome, Chromium or Edge."
        )
    raise HandrailError(
        f"No Chrome, Chromium or Edge was found. Install one, or give its path as {_SETTING}."
    )


def _named(chosen: str, env: Mapping[str, str]) -> str | None:
    return os.path.expanduser(chosen) if os.path.dirname(chosen) else find_program(chosen, env)


def _usual(env: Mapping[str, str], platform: str) -> Iterator[str | None]:
    if platform == "darwin":
        for name in _ON_MACOS:
            for base in ("/", env.get("HOME", "/")):
                yield os.path.join(base, f"Applications/{name}.app/Contents/MacOS/{name}")
    elif platform == "win32":
        bases = {name.upper(): value for name, value in env.items()}
        for folder, name in _ON_WINDOWS:
            for base in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
                yield os.path.normpath(f"{bases.get(base, '.')}/{folder}/Application/{name}.exe")
    yield from (find_program(name, env) for name in _ON_PATH)
