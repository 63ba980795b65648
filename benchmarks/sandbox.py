"""What the sandbox adds to a command: confining, starting, waiting and closing, less a plain run.

    python benchmarks/sandbox.py [--runs N]

It fails if a median is over the target.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from handrail.host.sandbox import Confinement, detect
from handrail.policy.exclusions import Exclusions
from handrail.policy.power import POWER_NAMES, grants_power

TARGET_MS = 40
FILES_IN_A_FOLDER = 10
GUARDED = (".git/HEAD", ".vscode/settings.json", ".github/workflows/ci.yml", ".env", "app/tls.key")
CREDENTIALS = (".ssh/config", ".aws/config", ".config/gh/hosts.yml", ".netrc", ".npmrc")
MAKE_FILES = """
import sys, tempfile, time
with tempfile.TemporaryDirectory(dir=".") as folder:
    start = time.perf_counter()
    for number in range(int(sys.argv[1])):
        open(f"{folder}/{number}.o", "x").close()
    print(1e6 * (time.perf_counter() - start) / int(sys.argv[1]))
"""


def make_files(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def source_files(count):
    for number in range(count):
        folder = number // FILES_IN_A_FOLDER
        yield f"package{folder // 100}/part{folder % 100}/module{number}.py"


def confinement_of(work, state):
    return Confinement(
        [str(work)], grants_power, POWER_NAMES, Exclusions().matches, [str(state)], f"{state}/cache"
    )


async def run(argv, cwd, env, pass_fds=()):
    process = await asyncio.create_subprocess_exec(
        *argv,
        cwd=cwd,
        env=env,
        pass_fds=pass_fds,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    await process.communicate()
    return process.returncode


async def added_milliseconds(sandbox, base, runs):
    """One figure for each run. Before each, a new `.env` appears, which the command looks for."""
    work, state = base / "work", base / "state"
    env = {"PATH": os.defpath, "HOME": str(base / "home")}
    confinement = confinement_of(work, state)
    figures = []
    for number in range(runs + 1):
        secret = work / f"package0/part0/.env.{number}"
        secret.write_text("secret")
        argv = ["/bin/sh", "-c", f"test -s {secret}"]
        start = time.perf_counter()
        await run(argv, work, env)
        middle = time.perf_counter()
        command = await sandbox.confine(argv, str(work), env, confinement, None)
        code = await run(command.argv, work, command.env, command.pass_fds)
        command.close()
        figures.append(1000 * ((time.perf_counter() - middle) - (middle - start)))
        if code != (sandbox.report.mechanism == "bubblewrap"):
            sys.exit(f"The command's exit status under {sandbox.report.mechanism} was {code}.")
        secret.unlink()
    return figures


async def added_to_a_new_file(sandbox, base, count):
    """In microseconds. The command times itself, in the sandbox and outside it."""
    work, state, env = base / "work", base / "state", {"HOME": str(base / "home")}
    argv = [sys.executable, "-c", MAKE_FILES, str(count)]
    command = await sandbox.confine(argv, str(work), env, confinement_of(work, state))
    figures = [
        float(subprocess.check_output(each, cwd=work, env=env, pass_fds=command.pass_fds))
        for each in (command.argv, argv)
    ]
    command.close()
    return figures[0] - figures[1]


async def main(runs):
    sandboxes = [await detect(os.environ, name) for name in ("bubblewrap", "landlock", "seatbelt")]
    sandboxes = [sandbox for sandbox in sandboxes if sandbox.report.strength != "none"]
    if not sandboxes:
        sys.exit("No sandbox works on this machine.")
    print(
        f"{'added ms':12}{'files':>8}{'first':>8}{'best':>8}{'median':>8}{'p95':>8}  µs a new file"
    )
    medians = []
    for count in (100, 50_000):
        with tempfile.TemporaryDirectory() as made:
            base = Path(made).resolve()
            make_files(base / "work", [*GUARDED, *source_files(count)])
            make_files(base / "home", CREDENTIALS)
            for sandbox in sandboxes:
                first, *later = await added_milliseconds(sandbox, base, runs)
                medians.append(statistics.median(later))
                row = (first, min(later), medians[-1], statistics.quantiles(later, n=20)[-1])
                row += (await added_to_a_new_file(sandbox, base, max(count // 5, 1000)),)
                print(f"{sandbox.report.mechanism:12}{count:8}", *(f"{ms:7.1f}" for ms in row))
    if max(medians) > TARGET_MS:
        sys.exit(f"Over the target of {TARGET_MS} ms.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    asyncio.run(main(parser.parse_args().runs))
