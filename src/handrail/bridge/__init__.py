"""The client of the editor bridge. Every engine loads this file, so it stays this small."""

import os
import sys
from collections.abc import Mapping

_HOME, _STATE = (
    ("USERPROFILE", "AppData/Local") if sys.platform == "win32" else ("HOME", ".local/state")
)


def registry_folder(env: Mapping[str, str]) -> str:
    """Not in the data folder: windows, shells and engines can each have another of those."""
    home = env.get(_HOME) or os.path.expanduser("~")
    return os.path.join(home, *_STATE.split("/"), "handrail", "bridge")


def is_registered(env: Mapping[str, str]) -> bool:
    try:
        return any(name.endswith(".json") for name in os.listdir(registry_folder(env)))
    except OSError:
        return False
