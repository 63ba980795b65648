"""Root and other users get their namespaces differently, so root runs the tests again as nobody."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
PACKAGES = (
    "handrail", "msgspec", "landlockpy", "psutil", "pytest", "_pytest", "py", "pluggy",
    "iniconfig", "packaging", "pygments",
)  # fmt: skip

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root on Linux can become nobody"
)


def python_for_nobody():
    name = "python{}.{}".format(*sys.version_info)
    for python in (os.path.realpath(sys.executable), f"/usr/bin/{name}", f"/usr/local/bin/{name}"):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([python, "-I", "-c", ""], cwd="/", check=True, **NOBODY)
            return python
    return None


@pytest.fixture(scope="module")
def copy():
    """The checkout and its environment may be where nobody cannot read them."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as made:
        os.chmod(made, 0o755)
        shutil.copytree(Path(__file__).parent, f"{made}/tests")
        for name in PACKAGES:
            source = Path(importlib.util.find_spec(name).origin)
            if source.name == "__init__.py":
                shutil.copytree(source.parent, f"{made}/packages/{name}")
            else:
                shutil.copy(source, f"{made}/packages")
        yield made


@pytest.mark.parametrize("subject", ["files", "new_files", "clerk", "sockets", "processes"])
def test_as_nobody(copy, lacking, subject):
    python = python_for_nobody() or lacking("nobody can run no Python of this version")
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": f"{copy}/packages"}
    env |= {"CI": os.environ.get("CI", ""), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        os.chown(scratch, NOBODY["user"], NOBODY["group"])
        options = ["-q", "-pno:cacheprovider", f"--basetemp={scratch}/t", "-k", "not landlock-4"]
        result = subprocess.run(
            [python, "-m", "pytest", *options, f"tests/test_{subject}.py"],
            cwd=copy,
            env=env,
            capture_output=True,
            text=True,
            **NOBODY,
        )
    assert result.returncode == 0, result.stdout + result.stderr
    if " passed" not in result.stdout:
        lacking("no mechanism works for nobody")
