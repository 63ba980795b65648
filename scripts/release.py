"""Builds a release from the commit alone, so that no ignored or untracked file can get into it."""

import argparse
import hashlib
import json
import runpy
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from email import message_from_bytes
from io import BytesIO
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
CARRIED_VSIX = "handrail/handrail.vsix"
CONTENT_TYPES = "[Content_Types].xml"
WHEEL_TYPE = b'<Default Extension=".whl" ContentType="application/zip"/>'


def main() -> None:
    parser = argparse.ArgumentParser("scripts/release", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="a new one (default: dist/VERSION)")
    given = parser.parse_args().folder
    if changed := git("status", "--porcelain").decode():
        sys.exit(f"A release is built from a clean commit. Commit or stash these:\n{changed}")
    version = runpy.run_path(str(CHECKOUT / "src/handrail/__init__.py"))["__version__"]
    target = (given or CHECKOUT / "dist" / version).absolute()
    if target.exists():
        sys.exit(f"{target} exists, and is never overwritten. Raise the version, or name another.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".release-", dir=target.parent) as scratch:
        build(version, Path(scratch, "source"), Path(scratch, "built"))
        Path(scratch, "built").rename(target)
    print(*sorted(target.iterdir()), sep="\n")


def build(version: str, source: Path, built: Path) -> None:
    commit = git("rev-parse", "HEAD").decode().strip()
    with zipfile.ZipFile(BytesIO(git("archive", "--format=zip", commit))) as archive:
        archive.extractall(source)
    # uv builds the wheel from the sdist, which shows that the sdist is whole.
    uv(source, "build", "--no-create-gitignore", "--out-dir", str(built))
    (wheel,), (sdist,) = built.glob("*.whl"), built.glob("*.tar.gz")
    check_carried(wheel)
    vsix = built / f"handrail-{version}.vsix"
    write_standalone(wheel, source, vsix)
    for part, found in versions(wheel, sdist, vsix).items():
        if found != version:
            sys.exit(f"{part} has the version {found}, not {version}. Nothing was released.")
    files = {file.name: sha256(file) for file in (wheel, sdist, vsix)}
    manifest = {"version": version, "commit": commit, "sha256": files}
    (built / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


def check_carried(wheel: Path) -> None:
    """An install from source goes on without the extension or the portal. A release may not."""
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if name.endswith("-missing.txt"):
                sys.exit(f"Nothing was released. {archive.read(name).decode()}")


def write_standalone(wheel: Path, source: Path, vsix: Path) -> None:
    """The wheel's own extension, and with it the wheel and the versions that it was tested with."""
    pinned = uv(
        source,
        *("pip", "compile", "pyproject.toml", "--constraint", "requirements.lock", "--universal"),
        *("--python-version", "3.11", "--generate-hashes", "--no-annotate", "--no-header"),
    )
    own = f"./{wheel.name} --hash=sha256:{sha256(wheel)}\n"
    with (
        zipfile.ZipFile(wheel) as package,
        zipfile.ZipFile(BytesIO(package.read(CARRIED_VSIX))) as carried,
        zipfile.ZipFile(vsix, "x", zipfile.ZIP_DEFLATED) as archive,
    ):
        for entry in carried.infolist():
            content = carried.read(entry)
            if entry.filename == CONTENT_TYPES:
                content = content.replace(b"</Types>", WHEEL_TYPE + b"</Types>")
            archive.writestr(entry, content)
        archive.write(wheel, f"extension/engine/{wheel.name}")
        archive.writestr("extension/engine/requirements.txt", pinned + own.encode())


def versions(wheel: Path, sdist: Path, vsix: Path) -> dict[str, str]:
    """Every member is read, so a damaged archive fails its checksum here."""
    with tarfile.open(sdist) as archive:
        files = {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
    for path in (wheel, vsix):
        with zipfile.ZipFile(path) as zipped:
            files |= {name: zipped.read(name) for name in zipped.namelist()}
    stem = sdist.name.removesuffix(".tar.gz")
    return {
        "The sdist": message_from_bytes(files[f"{stem}/PKG-INFO"])["Version"],
        "The wheel": message_from_bytes(files[f"{stem}.dist-info/METADATA"])["Version"],
        "The extension": json.loads(files["extension/package.json"])["version"],
        "The connector": json.loads(files["extension/dist/connector/manifest.json"])["version"],
    }


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def git(*arguments: str) -> bytes:
    return run(CHECKOUT, "git", *arguments)


def uv(folder: Path, *arguments: str) -> bytes:
    return run(folder, "sh", str(CHECKOUT / "scripts/uv"), *arguments)


def run(folder: Path, *command: str) -> bytes:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace")
        sys.exit(f"Nothing was released, as `{' '.join(command)}` failed:\n{said}")
    return done.stdout


if __name__ == "__main__":
    main()
