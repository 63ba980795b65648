"""Finds the built portal: in the package, or in a checkout, where it is built when it is stale."""

import os
import sys
from pathlib import Path

from handrail.host.bundles import CHECKOUT, NOT_SOURCE, PORTAL, SOURCES
from handrail.host.lock import locked


def portal_files(checkout: Path = CHECKOUT) -> dict[str, bytes]:
    """Raises HandrailError with the cause if there is no portal to be had."""
    if carried := PORTAL.carried():
        return _read(carried)
    (checkout / ".tools").mkdir(exist_ok=True)
    stamp, built = checkout / ".tools/portal.stamp", checkout / PORTAL.output
    # Several nodes may start from one checkout.
    with locked(str(checkout / ".tools/portal.lock")):
        changed = str(_last_change(checkout))
        if not (built.exists() and stamp.exists() and stamp.read_text() == changed):
            print("Building the portal from the checkout ...", file=sys.stderr)
            PORTAL.build(checkout)
            stamp.write_text(changed)
        return _read(built)


def _read(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def _last_change(checkout: Path) -> int:
    times = [0]
    for source in SOURCES:
        for folder, folders, files in os.walk(checkout / source):
            folders[:] = set(folders) - set(NOT_SOURCE)
            times += [os.stat(os.path.join(folder, name)).st_mtime_ns for name in files]
    return max(times)
