"""Starts an engine, or the browser connector's broker, that outlives its client."""

import os
import sys
from collections.abc import Mapping, Sequence

from handrail import installation
from handrail.protocol.errors import HandrailError, UsageError
from handrail.rpc import places

READY, BUSY = b"ready\n", b"busy\n"
_START = "from handrail.engine.main import main; main()"
# A command can read the environment that its parent was started with.
_SECRET_WORDS = ("_KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD")


def launch_engine(root: str, env: Mapping[str, str]) -> bool:
    """True once the new engine listens; False if another one holds the workspace."""
    if root.encode(errors="replace").decode() != root:
        raise UsageError(f"The path {root!a} is not UTF-8. Rename the folder to work in it.")
    state = places.state_folder(root, env)
    folders = (places.data_folder(env), os.path.dirname(state), state)
    return launch("engine", _START, (root, state, places.config_file(env)), folders, env)


def launch(
    what: str, code: str, arguments: Sequence[str], folders: Sequence[str], env: Mapping[str, str]
) -> bool:
    """The `folders` are made private, in their order. It runs in the last."""
    import subprocess
    from contextlib import suppress

    state = folders[-1]
    kept = {
        name: value
        for name, value in env.items()
        if name.startswith("PYTHON") or not any(word in name.upper() for word in _SECRET_WORDS)
    }
    kept["CURL_SSL_BACKEND"] = "openssl"  # on Windows libcurl has two, which trust differently
    log_path = os.path.join(state, f"{what}.log")
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        for folder in folders:
            os.makedirs(folder, 0o700, exist_ok=True)
        with open(log_path, "ab") as log:
            child = subprocess.Popen(
                installation.python("-c", code, *arguments),
                cwd=state,
                env=kept,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
                creationflags=flags,
            )
    except OSError as error:
        raise HandrailError(
            f"Cannot start the {what}: {error}. Make that folder writable, "
            "or set HANDRAIL_HOME to one that is."
        ) from None
    assert child.stdin and child.stdout
    # Found while its Python starts, and so before imports that an upgrade could overtake.
    with suppress(OSError), child.stdin:
        child.stdin.write(places.current_build().encode())
    with child.stdout:
        said = child.stdout.readline()
    if said == READY:
        child.returncode = 0  # it is meant to keep running; this stops Popen from warning
        return True
    child.wait()
    if said == BUSY:
        return False
    cause = said.decode(errors="replace").strip() or f"It stopped while starting. See {log_path}."
    raise HandrailError(f"Cannot start the {what}. {cause}")


def tell_launcher(line: bytes) -> None:
    try:
        os.write(1, line)
    except BrokenPipeError:
        pass
    finally:
        os.dup2(2, 1)
