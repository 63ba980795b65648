"""Times creating, verifying and restoring a backup, with its memory and the engine's longest wait.

Usage: .venv/bin/python benchmarks/backup.py [small] [large]    The large one needs 5 GB of disk.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from handrail.protocol.items import AnswerItem
from handrail.protocol.log import Began, Ended, Said
from handrail.protocol.messages import Text, UserMessage
from handrail.rpc.client import connect
from handrail.rpc.places import state_folder
from handrail.store.store import Store

HANDRAIL = str(Path(sys.executable).with_name("handrail"))
CHATS = {"small": 100, "large": 1000}  # of about 1 MB each
MESSAGES, COPIES, COPY_BYTES = 200, 7, 100_000


def fill(root: Path, env: dict[str, str], chats: int) -> Path:
    folder = Path(state_folder(str(root), env))
    folder.mkdir(parents=True)
    store = Store(str(folder))
    for number in range(chats):
        chat = f"{number:010x}"
        with store.transaction():
            store.chats.put(chat, "done", f"Chat {number}")
            store.append(chat, Began(f"t{chat}", str(root), ""))
            for step in range(1, MESSAGES + 1):
                text = f"Step {step} of chat {number} changed the parser. " * 9
                store.append(chat, Said(UserMessage([Text(text)])))
                store.put_item(chat, AnswerItem(step, f"t{chat}", text))
            store.append(chat, Ended("done"))
            store.blobs.put(chat, {str(n): os.urandom(COPY_BYTES) for n in range(COPIES)})
    store.close()
    return folder / "history.db"


def measured(root: Path, env: dict[str, str], *arguments: object) -> str:
    client = connect(str(root), env)
    engine, peak, longest = psutil.Process(client.status["pid"]), 0, 0.0
    command, began = [HANDRAIL, "backup", *map(str, arguments)], time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=root, env=env, **quiet) as cli:
        while cli.poll() is None:
            asked = time.perf_counter()
            client.call("chat/list", {"limit": 1})
            longest = max(longest, time.perf_counter() - asked)
            with suppress(psutil.NoSuchProcess):
                peak = max([peak, *(child.memory_info().rss for child in engine.children())])
            time.sleep(0.02)
        assert not cli.returncode, cli.stderr.read()
    seconds = time.perf_counter() - began
    client.stop_engine()
    return f"{arguments[0]} | {seconds:.2f} | {peak / 1e6:.0f} | {longest * 1000:.0f}"


def main() -> None:
    print("| History, MB | Archive, MB | Action | Seconds | Memory, MB | Longest wait, ms |")
    print("|--:|--:|---|--:|--:|--:|")
    for size in sys.argv[1:] or CHATS:
        with tempfile.TemporaryDirectory() as temporary:
            top = Path(temporary).resolve()
            (root := top / "project").mkdir()
            old, new = ({**os.environ, "HANDRAIL_HOME": str(top / name)} for name in ("old", "new"))
            history = fill(root, old, CHATS[size]).stat().st_size
            rows = [measured(root, old, "create", top / "vault")]
            (archive,) = (top / "vault").iterdir()
            for action in ("verify", "restore"):
                rows.append(
                    measured(root, new, action, archive, "--key", top / "old/backup-key.txt")
                )
            for row in rows:
                print(f"| {history / 1e6:.0f} | {archive.stat().st_size / 1e6:.0f} | {row} |")


if __name__ == "__main__":
    main()
