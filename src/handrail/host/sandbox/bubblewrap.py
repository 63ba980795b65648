"""Linux: namespaces of the command's own, built by bubblewrap."""

import os
import sys
from collections.abc import Iterator, Mapping

from handrail.host.sandbox import landlock, launcher, ports, seccomp, variables
from handrail.host.sandbox.contract import Confined, Request
from handrail.host.sandbox.layout import each, pinned_folders
from handrail.host.sandbox.survey import DEPENDENCY_FOLDERS
from handrail.protocol.errors import HandrailError
from handrail.protocol.methods.permissions import SandboxReport

assert sys.platform == "linux"

MAX_MOUNTS = 600  # each takes time, and most take a descriptor
_SYSTEM_FOLDERS = ("/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin")
_PACKAGE_STORES = ("/nix/store/", "/gnu/store/", "/home/linuxbrew/.linuxbrew/Cellar/")
_TEMPORARY = "/tmp/sandbox"
_ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
    *("--new-session", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    *("--tmpfs", "/tmp", "--dir", _TEMPORARY),
)


class Bubblewrap:
    def __init__(self, env: Mapping[str, str], landlock_abi: int | None = None) -> None:
        self._program = find_bubblewrap(env)
        self._abi = landlock.kernel_abi() if landlock_abi is None else landlock_abi
        self.guards_new_names = self._abi >= landlock.MOVING_ABI
        # A read-only mount does not stop `connect`. Landlock can, or else no such socket is made.
        own_sockets = self._abi >= landlock.UNIX_SOCKETS_ABI
        self._filter = seccomp.build_filter("all", own_sockets)
        self._ports = ports.Ports()
        self._clerks_lock = os.memfd_create("lock")
        self.report = _report(own_sockets, self.guards_new_names)

    def wrap(self, command: Confined, request: Request) -> None:
        mounts = [*_kept_in_tmp(command, request), *_mounts(command, request)]
        if os.geteuid() == 0:  # root needs no capability to change the kernel's settings there
            mounts += ["--remount-ro", "/proc"]
        tmp_is_the_workspace = "/tmp" in request.layout
        variables.use_temporary_folder(
            command.env, "/dev/shm" if tmp_is_the_workspace else _TEMPORARY
        )
        cache_folder = request.confinement.cache_folder
        steps: dict[str, object] = {**self._ports.connect(command, cache_folder, request.port)}
        if self.guards_new_names:
            has_links = any(map(os.path.islink, request.reserved))  # only then is removing slowed
            ruleset = landlock.ruleset_within_namespaces(self._abi, has_links)
            steps["ruleset"] = command.hand_over(ruleset)
            lock = command.hand_over(os.dup(self._clerks_lock))
            steps["clerk"] = _clerk_orders(request, has_links, lock)
        launcher.launch_with(command, steps)
        filtered = ("--seccomp", launcher.in_memory(command, self._filter))
        start = ("--chdir", request.cwd, "--")
        command.argv[:0] = [self._program, *_ISOLATION, *mounts, *filtered, *start]


def find_bubblewrap(env: Mapping[str, str]) -> str:
    """PATH may lead into a workspace, so it counts only where a package manager owns the file."""
    on_path = (os.path.realpath(f"{folder}/bwrap") for folder in env.get("PATH", "").split(":"))
    packaged = (path for path in on_path if path.startswith(_PACKAGE_STORES))
    for path in (*(f"{folder}/bwrap" for folder in _SYSTEM_FOLDERS), *packaged):
        if os.access(path, os.X_OK):
            return path
    raise HandrailError("it is not installed. Install your system's bubblewrap package.")


def _clerk_orders(request: Request, also_removing: bool, lock: str) -> dict[str, object]:
    """The arguments of `inside.clerk.employ`."""
    confinement, rule = request.confinement, request.confinement.is_protected
    writable = (path for path, access in request.layout.items() if access == "write")
    places = {
        os.fsencode(path): path in confinement.folders
        for path in ("/tmp", "/dev/shm", *writable, *confinement.folders)
    }
    tails = {name.partition("/")[2] for name in confinement.protected_names} - {""}
    used = rule.__globals__.keys() & rule.__code__.co_names
    return {
        "program": seccomp.clerk_filter(also_removing),
        "numbers": seccomp.call_numbers(),
        "lock": lock,
        "rule": (rule.__code__, {name: rule.__globals__[name] for name in used}),
        "names": {
            "places": places,
            "reserved": [*map(os.fsencode, request.reserved)],
            "tails": [*map(os.fsencode, tails)],
            "dependency_folders": frozenset(map(os.fsencode, DEPENDENCY_FOLDERS)),
        },
    }


def _kept_in_tmp(command: Confined, request: Request) -> Iterator[str]:
    """The private /tmp would cover a repository or a toolchain that lies in the machine's."""
    env = {name: value for name, value in command.env.items() if name not in variables.TEMPORARY}
    named = {part for value in env.values() for part in value.split(":") if part[:5] == "/tmp/"}
    named |= {launcher.PYTHON, request.cwd, command.argv[0], *request.confinement.folders}
    if "VIRTUAL_ENV" in env:
        named.add(f"{env['VIRTUAL_ENV']}/bin/python")
    named |= {os.path.realpath(path) for path in named if os.path.isabs(path)}
    tops = {"/".join(os.path.normpath(path).split("/")[:3]) for path in named}
    for top in sorted(tops - request.layout.keys() - {_TEMPORARY}):
        if top.startswith("/tmp/") and not os.path.islink(top):
            yield from ("--ro-bind-try", top, top)
        elif top.startswith("/tmp/"):
            yield from ("--symlink", os.readlink(top), top)


def _mounts(command: Confined, request: Request) -> list[str]:
    # A mount point cannot be renamed or removed.
    places = request.layout | each(pinned_folders(request.layout), "write")
    if len(places) > MAX_MOUNTS:
        raise HandrailError(
            f"The sandbox cannot guard {len(places):,} separate protected and excluded paths. "
            "Exclude whole folders instead of the files in them."
        )
    mounts: list[str] = []
    emptied: list[str] = []
    for path, access in sorted(places.items()):
        if access != "none":
            option = "--bind-fd" if access == "write" else "--ro-bind-fd"
            mounts += [option, command.hand_over(landlock.open_real(path)), path]
        elif os.path.isdir(path):
            mounts += ["--tmpfs", path]
            emptied += ["--remount-ro", path]  # last, when the mount points in it have been made
        elif path in request.private:  # tools accept empty settings, but not unreadable ones
            mounts += ["--ro-bind-data", command.hand_over(os.open(os.devnull, os.O_RDONLY)), path]
        else:
            mounts += ["--ro-bind", os.devnull, path]  # such a mount lets no device be opened
    return mounts + emptied


def _report(own_sockets: bool, guards_new_names: bool) -> SandboxReport:
    enforced = [
        "Writes go only to the workspace, a private temporary folder and private caches.",
        "Each .git and the files that grant power are read-only.",
        "Credential folders, Handrail's state and excluded files cannot be read.",
        "There is no network, only a loopback of the command's own.",
        "The machine's Unix sockets cannot be reached."
        if own_sockets
        else "No Unix socket can be made but a pair, as this kernel cannot tell whose one is.",
        "Other processes cannot be seen or signalled, and root has no capabilities.",
        variables.PROMISE,
    ]
    not_enforced = [
        "A file that you make or replace while a command runs is guarded only from the next one.",
        "Nothing is guarded within node_modules or a virtual environment.",
        "An excluded file that was committed can be read from git's history.",
        "Named pipes outside the workspace can be written to.",
    ]
    if guards_new_names:
        enforced.insert(2, "No new .git or file that grants power can be made.")
        not_enforced.append("A Unix socket can take a protected name until the command ends.")
        return SandboxReport("bubblewrap", "full", enforced, not_enforced)
    gap = "A new file that grants power can be made. It is moved aside when the command ends."
    return SandboxReport("bubblewrap", "partial", enforced, [gap, *not_enforced])
