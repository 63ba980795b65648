"""Goes just past and far past the limits of what commands read, under caps on their process."""

import io
import json
import subprocess
from contextlib import closing, suppress
from itertools import chain

import pyrage
import pytest
from backup.archives import back_up, decrypted, key_of
from support.caps import cap
from support.editor_bridge import StandIn
from support.limits import CPU_SECONDS, HUGE, MEGABYTES, MIB, Limit, sparse
from support.project import HANDRAIL

from handrail.records.backup.keys import identities

pytestmark = pytest.mark.on_demand


def fed(project, arguments, pieces=()):
    """All that the command prints."""
    with open(project.home / "printed", "w+") as printed:
        process = subprocess.Popen(
            [HANDRAIL, *map(str, arguments)],
            cwd=project.root,
            env=project.env,
            stdin=subprocess.PIPE,
            stdout=printed,
            stderr=printed,
        )
        cap(process.pid, MEGABYTES, CPU_SECONDS)
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.writelines(pieces)
        assert process.wait() >= 0
        printed.seek(0)
        said = printed.read()
    assert "Traceback" not in said
    return said


def filler(size):
    return (b"a" * min(MIB, size - start) for start in range(0, size, MIB))


def long_line_before(request, *arguments):
    def attempt(project, size):
        with closing(StandIn(project.env, project.root)):
            following = b"\n%s\n" % json.dumps(request).encode()
            return fed(project, arguments, chain(filler(size), [following]))

    return attempt


def script(source):
    def attempt(project, size):
        with closing(StandIn(project.env, project.root)):
            return fed(project, ["editor", "eval", "--file", source(project, size)], filler(size))

    return attempt


class LongLine(io.RawIOBase):
    def __init__(self, start, size):
        self._pieces, self._held = chain([start], filler(size)), io.BytesIO()

    def read(self, size):
        if not (data := self._held.read(size)):
            self._held = io.BytesIO(next(self._pieces, b""))
        return data or self._held.read(size)


def backup_line(action):
    def attempt(project, size):
        project.run("Fine.")
        archive, key = back_up(project), key_of(project)
        manifest = decrypted(archive, key).partition(b"\n")[0] + b"\n"
        cap(engine := project.connect().status["pid"], MEGABYTES, CPU_SECONDS)
        with open(large := project.home / "large.age", "wb") as file:
            recipients = [own.to_public() for own in identities(str(key))]
            pyrage.encrypt_io(LongLine(manifest, size), file, recipients)
        said = fed(project, ["backup", action, large, "--key", key])
        assert project.connect().status["pid"] == engine
        return said

    return attempt


GREETING = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}
LIMITS = {
    "acp: frame": Limit(
        64 * MIB, 2000 * MIB, r"64 MiB.*\n.*agentCapabilities", long_line_before(GREETING, "acp")
    ),
    "bridge: line": Limit(
        2 * MIB,
        2000 * MIB,
        r'request-too-large.*\n.*"ok": true',
        long_line_before({"op": "info"}, "editor", "rpc"),
    ),
    "bridge: piped script": Limit(2 * MIB, HUGE, "2 MiB", script(lambda *_: "-")),
    "bridge: script file": Limit(2 * MIB, HUGE, "2 MiB", script(lambda p, n: sparse(p, "f", n))),
    "backup: verified line": Limit(256 * MIB, 1000 * MIB, "over 256 MiB", backup_line("verify")),
    "backup: restored line": Limit(256 * MIB, 1000 * MIB, "over 256 MiB", backup_line("restore")),
}


@pytest.mark.parametrize("how_far", ["just", "far"])
@pytest.mark.parametrize("name", LIMITS)
def test_past_a_limit_the_command_says_so(project, name, how_far):
    LIMITS[name].check(project, how_far)
