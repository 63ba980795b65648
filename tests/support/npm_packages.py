"""Installs the peers that npm_peers/ pins: clients and servers for ACP, MCP and OpenID Connect."""

import hashlib
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

PINS = Path(__file__).with_name("npm_peers")
TOOLS = Path(__file__).parents[2] / ".tools"


def node_modules() -> Path:
    lock = hashlib.sha256((PINS / "package-lock.json").read_bytes()).hexdigest()
    installed = TOOLS / f"npm-{lock[:12]}"
    if not installed.exists():
        TOOLS.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=TOOLS) as folder:
            copy = Path(shutil.copytree(PINS, Path(folder, "copy")))
            # Not `npm ci`: the lock leaves out acpx's optional binaries for other platforms.
            command = ["npm", "install", "--ignore-scripts", "--no-audit", "--loglevel=error"]
            subprocess.run(command, cwd=copy, check=True)
            with suppress(OSError):  # a test that runs beside this one was quicker
                copy.rename(installed)
    return installed / "node_modules"


if __name__ == "__main__":
    node_modules()
