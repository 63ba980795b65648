"""Namespaces in which a command finds its workspace, the system's programs, and nothing else."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence

from msgspec import Struct

from handrail.host import ripgrep
from handrail.host.environment import command_environment
from handrail.host.paths import is_within
from handrail.host.sandbox.contract import Confined
from handrail.protocol.errors import HandrailError

INSIDE = "/workspace"  # where a command finds the workspace
NOBODY = 65534
_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Never all of /etc: that is where an operator keeps the server's settings.
_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts", "/etc/mime.types")
_LOCAL_STATE = ("/usr/local/etc", "/usr/local/var")  # or there, beside the programs
_UNCOUNTED = ("shmget", "semget", "msgget")  # they hold memory that belongs to no process
_ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
    *("--unshare-cgroup-try", "--disable-userns", "--hostname", "workspace"),
    *("--die-with-parent", "--new-session", "--cap-drop", "ALL"),
)
# The kernel limits none of root's processes, and `nobody` cannot enter the data folder. So root
# mounts the workspace where `nobody` can, for this command alone.
_HANDED_OVER = "/mnt"
_AS_NOBODY = (
    f'mount --bind "$0" {_HANDED_OVER} && '
    f'exec setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups "$@"'
)


class Bounds(Struct, frozen=True):
    disk_bytes: int  # of one workspace; the others are of one command
    seconds: float
    memory_bytes: int
    processes: int = 256  # threads count too
    files: int = 100_000


class Jail:
    is_root: bool
    _program: str
    _system: list[str]

    def __init__(self, private: Sequence[str]) -> None:
        """`private` are the server's own folders. Raises HandrailError if there can be none."""
        if sys.platform == "linux":
            from handrail.host.sandbox.bubblewrap import find_bubblewrap
            from handrail.host.sandbox.seccomp import build_filter

            self._program = find_bubblewrap(os.environ)
            self._filter: bytes = build_filter("all", unix_sockets=True, also_refused=_UNCOUNTED)
            self.is_root = os.geteuid() == 0
        else:
            raise HandrailError("it needs Linux.")
        self._system = list(_system_mounts())
        for folder in _to_cover([*private, *_LOCAL_STATE]):
            self._system += ["--tmpfs", folder, "--remount-ro", folder]
        self._shell = shutil.which("bash", path=_PATH) or "bash"

    def command(
        self, line: str, folder: str, cwd: str, bounds: Bounds, room_on_disk: int
    ) -> Confined:
        """`cwd` is as the command sees it."""
        base = {"PATH": _PATH, "HOME": "/tmp", "LANG": "C.UTF-8"}
        command = Confined([], command_environment(base, [os.devnull], os.devnull, ()))
        if sys.platform == "linux":
            program = os.memfd_create("filter")
            filtered = ("--seccomp", command.hand_over(program))
            os.pwrite(program, self._filter, 0)
            scratch = ("--size", str(bounds.memory_bytes // 4), "--tmpfs")
            limits = (
                f"ulimit -c 0 -n 1024 -u {bounds.processes} -d {bounds.memory_bytes >> 10} "
                f"-f {room_on_disk >> 10} && echo 1000 >/proc/self/oom_score_adj && "
                'exec nice bash -c "$0"'
            )
            command.argv = [
                *(("unshare", "--mount", "sh", "-c", _AS_NOBODY, folder) if self.is_root else ()),
                *(self._program, *_ISOLATION, *filtered, *self._system),
                *("--proc", "/proc", "--dev", "/dev", *scratch, "/tmp", *scratch, "/dev/shm"),
                *("--bind", _HANDED_OVER if self.is_root else folder, INSIDE),
                *("--remount-ro", "/dev", "--remount-ro", "/"),  # both are memory, unbounded
                *("--chdir", cwd, "--", self._shell, "-c", limits, line),
            ]
        return command

    def around_ripgrep(self, folder: str) -> list[str]:
        """It walks by path, so a link that is swapped in meanwhile must have nowhere to lead."""
        program = ripgrep.program()
        return [
            *(self._program, "--die-with-parent", "--clearenv", *self._system),
            *("--ro-bind", program, program, "--ro-bind", folder, folder, "--chdir", "/", "--"),
        ]


def _to_cover(folders: Sequence[str]) -> list[str]:
    """Those that lie among the programs, and not in each other: a cover takes no mount point."""
    tops, outermost = tuple(f"{top}/" for top in _SYSTEM), list[str]()
    for folder in sorted(map(os.path.realpath, folders)):
        is_covered = any(is_within(folder, outer) for outer in outermost)
        if folder.startswith(tops) and os.path.isdir(folder) and not is_covered:
            outermost.append(folder)
    return outermost


def _system_mounts() -> Iterator[str]:
    for path in (*_SYSTEM, *_SETTINGS):
        if path in _SYSTEM and os.path.islink(path):
            yield from ("--symlink", os.readlink(path), path)
        else:
            yield from ("--ro-bind-try", path, path)
