"""`handrail vscode install`: puts the extension into an editor, tied to this very engine."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import handrail
from handrail.cli.arguments import Parser
from handrail.connector.folder import refresh
from handrail.connector.home import Home
from handrail.host.bundles import CHECKOUT, EXTENSION, copy_sources
from handrail.protocol.errors import HandrailError, UsageError
from handrail.rpc import places

EDITORS = ("code", "code-insiders", "codium", "cursor", "windsurf", "code-server")
# macOS editors are not on PATH until the user asks for that.
_MAC_APPS = ("Visual Studio Code", "Visual Studio Code - Insiders", "VSCodium", "Cursor")
# -P: the extension runs this in the workspace, from which nothing may be imported.
_RUN_HANDRAIL = ["-P", "-c", "import sys; from handrail.cli.main import main; sys.exit(main())"]


def main(argv: list[str]) -> int:
    parser = Parser("vscode")
    parser.add_argument("action", choices=["install"])
    parser.add_argument("--vsix-only", metavar="FILE", help="write the VSIX out; install nothing")
    parser.add_argument("--editor", metavar="PROGRAM", help="the editor's command, such as code")
    options = parser.parse_args(argv)
    return install(options.vsix_only, options.editor)


def install(vsix_only: str | None, editor: str | None) -> int:
    if vsix_only is not None:
        _write_vsix(Path(vsix_only))
        print(f"Wrote {vsix_only}.")
        return 0
    program = _find_editor(editor)
    with tempfile.TemporaryDirectory(prefix="handrail-") as scratch:
        vsix = Path(scratch, EXTENSION.name)
        _write_vsix(vsix)
        _record_engine(vsix)
        _run_installer(program, vsix)
        refresh(Home(places.data_folder(os.environ)), vsix)
    print(
        f"Installed the Handrail {handrail.__version__} extension with {program}.\n"
        'Reload the editor\'s window, then run "Handrail: Open Chat".'
    )
    return 0


def _find_editor(chosen: str | None) -> str:
    if chosen is not None:
        if found := shutil.which(chosen):
            return found
        raise UsageError(f"Cannot run {chosen}. Give --editor a program on PATH, or its full path.")
    folders = os.get_exec_path()
    if sys.platform == "darwin":
        folders += [f"/Applications/{app}.app/Contents/Resources/app/bin" for app in _MAC_APPS]
    for name in EDITORS:
        if found := shutil.which(name, path=os.pathsep.join(folders)):
            return found
    raise HandrailError(
        f"No editor is on PATH (looked for {', '.join(EDITORS)}). Name yours with --editor "
        'PROGRAM, or use --vsix-only FILE and the editor\'s "Extensions: Install from VSIX".'
    )


def _write_vsix(target: Path) -> None:
    try:
        if carried := EXTENSION.carried():
            shutil.copyfile(carried, target)
            return
        print("Building the extension from the checkout ...", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="handrail-vsix-") as scratch:
            copy_sources(CHECKOUT, Path(scratch))
            shutil.copyfile(EXTENSION.build(Path(scratch)), target)
    except OSError as error:
        raise HandrailError(f"Cannot write {target}: {error}. Check that path.") from None


def _record_engine(vsix: Path) -> None:
    """The record travels inside the extension, so no setting of the user's has to change."""
    with zipfile.ZipFile(vsix, "a") as archive:
        record = {"program": sys.executable, "args": _RUN_HANDRAIL}
        archive.writestr("extension/engine.json", json.dumps(record))


def _run_installer(program: str, vsix: Path) -> None:
    advice = "Name another editor with --editor PROGRAM, or use --vsix-only FILE."
    command = [program, "--install-extension", str(vsix), "--force"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise HandrailError(f"Cannot run {program}: {error.strerror}. {advice}") from None
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise HandrailError(f"{program} did not install the extension:\n{said}\n{advice}")
