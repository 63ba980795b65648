"""Builds the package that carries the extension, and installs it outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
TO_THE_INDEX = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(("PIP_", "UV_", "SSL_", "NPM_CONFIG_", "NODE_EXTRA_CA_"))
    or name.upper().endswith("_PROXY")
}


def commit_checkout(project):
    """Makes `project` a repository of the checkout as it is now."""
    listed = project.git("ls-files", "-co", "--exclude-standard", "-z", cwd=CHECKOUT)
    for name in filter(lambda name: (CHECKOUT / name).is_file(), listed.split("\0")):
        (project.root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, project.root / name)
    project.commit()


def uv(*arguments):
    subprocess.run([CHECKOUT / "scripts/uv", "-q", *arguments], cwd=CHECKOUT, check=True)


def install(source, folder):
    """Return the `handrail` program of a new environment in `folder`."""
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, "-c", "requirements.lock", source)
    return folder / "bin/handrail"


def run(program, project, *arguments, **env):
    return subprocess.run(
        [program, *arguments],
        cwd=project.root,
        env={**project.env, **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
