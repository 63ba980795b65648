"""The parts written in TypeScript: how npm builds them, and where a wheel carries them.

The build hook runs this too, so it needs no dependency.
"""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import handrail
from handrail.protocol.errors import HandrailError

PACKAGE = Path(handrail.__file__).parent
CHECKOUT = PACKAGE.parents[1]  # unless this copy came from a wheel
SOURCES = ("extension", "portal", "connector")  # all use the first one's node_modules
NOT_SOURCE = ("node_modules", "dist")


@dataclass(frozen=True)
class Bundle:
    title: str
    script: str  # of extension/package.json
    output: str  # where the script leaves it
    name: str  # in the wheel's package

    @property
    def cause_name(self) -> str:
        """The file that takes its place in a wheel that was built without it."""
        return f"{self.name}-missing.txt"

    def carried(self) -> Path | None:
        """None in a checkout."""
        if (PACKAGE / self.cause_name).exists():
            cause = (PACKAGE / self.cause_name).read_text(encoding="utf-8")
            raise HandrailError(
                f"This copy of Handrail was built without its {self.title}. {cause}\nPut that "
                "right, then install Handrail again with your installer's cache turned off."
            )
        return PACKAGE / self.name if (PACKAGE / self.name).exists() else None

    def build(self, sources: Path) -> Path:
        if not (sources / "extension/node_modules/.package-lock.json").exists():  # written last
            self._npm(sources, "ci", "--omit=dev", "--ignore-scripts", "--no-audit")
        self._npm(sources, "run", self.script)
        return sources / self.output

    def _npm(self, sources: Path, *step: str) -> None:
        needs = f"Building the {self.title} needs Node.js 20 or newer, with npm"
        npm = shutil.which("npm")
        if npm is None:
            raise HandrailError(f"{needs}, and npm was not on PATH.")
        done = subprocess.run(
            [npm, *step], cwd=sources / "extension", stdin=subprocess.DEVNULL, capture_output=True
        )
        if done.returncode:
            said = (done.stdout + done.stderr).decode(errors="replace").strip()[-2000:]
            raise HandrailError(f"{needs}, and `npm {' '.join(step)}` failed:\n{said}")


EXTENSION = Bundle("VS Code extension", "package", "extension/handrail.vsix", "handrail.vsix")
PORTAL = Bundle("portal", "portal", "portal/dist", "portal-files")


def copy_sources(checkout: Path, scratch: Path) -> None:
    """A build in the copy leaves the checkout and its node_modules alone."""
    for name in SOURCES:
        shutil.copytree(checkout / name, scratch / name, ignore=shutil.ignore_patterns(*NOT_SOURCE))
    shutil.copy(checkout / "LICENSE", scratch / "extension")
    manifest = scratch / "extension/package.json"
    versioned = {**json.loads(manifest.read_bytes()), "version": handrail.__version__}
    manifest.write_text(json.dumps(versioned, indent=2))
