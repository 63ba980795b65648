"""Installs the Gradio that requirements.txt pins, in an environment of its own."""

import hashlib
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

PINS = Path(__file__).with_name("requirements.txt")
CHECKOUT = Path(__file__).parents[3]
TOOLS = CHECKOUT / ".tools"


def gradio_python() -> Path:
    installed = TOOLS / f"gradio-{hashlib.sha256(PINS.read_bytes()).hexdigest()[:12]}"
    if not installed.exists():
        TOOLS.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=TOOLS) as folder:
            fresh, uv = Path(folder, "fresh"), [CHECKOUT / "scripts/uv", "-q"]
            subprocess.run([*uv, "venv", "--python", sys.executable, fresh], check=True)
            subprocess.run([*uv, "pip", "install", "--python", fresh, "-r", PINS], check=True)
            with suppress(OSError):  # a test that runs beside this one was quicker
                fresh.rename(installed)
    return installed / "bin/python"


if __name__ == "__main__":
    gradio_python()
