"""macOS: a Seatbelt profile, in which the last rule that matches decides.

That holds only among rules for the same operation: `file-read-data` would outrank `file-read*`.
"""

import os
from collections.abc import Collection, Iterator

from handrail.host.sandbox import variables
from handrail.host.sandbox.contract import Confined, Layout, Request
from handrail.host.sandbox.layout import pinned_folders
from handrail.host.sandbox.survey import DEPENDENCY_FOLDERS
from handrail.host.sandbox.temporary import make_temporary_folder
from handrail.protocol.methods.permissions import SandboxReport

# No service that would start a program, open an address or give out a key is among these.
_BASE = """\
(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.PowerManagement.control"))
(allow system-socket (socket-domain AF_UNIX))
(allow file-read*)
(deny file-link)
(allow file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))"""
_NO_HARD_LINKS = "(deny file-link {})"  # rules go by path, and a second name would escape them
_NAMES_IN_A_PATTERN = 8  # to keep both each pattern and the compiled profile small
_RULES = {
    "write": ("(allow file-read* file-write* {})", "(allow file-link {})"),
    "read": ("(allow file-read* {})", "(deny file-write* {})", _NO_HARD_LINKS),
    # Metadata stays readable, or no path through the folder could be resolved.
    "none": ("(deny file-read* file-write* {})", "(allow file-read-metadata {})", _NO_HARD_LINKS),
}


class Seatbelt:
    guards_new_names = False

    def __init__(self) -> None:
        self._declared: dict[Confined, tuple[str, int]] = {}
        enforced = [
            "Writes go only to the workspace, a private temporary folder and private caches.",
            "Each .git and the files that grant power are read-only, and none can be made.",
            "Credential folders, the key chain, Handrail's state and excluded files are closed.",
            "Neither the network nor the machine's Unix sockets can be reached.",
            "Other processes cannot be signalled.",
            variables.PROMISE,
        ]
        not_enforced = [
            "There is no private loopback: only declared ports work, and they are the machine's.",
            "An excluded file that is made while a command runs is hidden from the next.",
            "An excluded file that was committed can be read from git's history.",
            "Nothing is guarded within node_modules or a virtual environment.",
            "Shared memory is the machine's.",
        ]
        self.report = SandboxReport("seatbelt", "full", enforced, not_enforced)

    def wrap(self, command: Confined, request: Request) -> None:
        workspace = request.confinement.cache_folder
        if request.port:
            self._declared[command] = (workspace, request.port)
            command.cleanup.callback(self._declared.pop, command)
        ports = {port for owner, port in self._declared.copy().values() if owner == workspace}
        profile = "\n".join(_profile(request, make_temporary_folder(command), ports))
        command.argv[:0] = ["/usr/bin/sandbox-exec", "-p", profile, "--"]


def _profile(request: Request, temporary: str, ports: Collection[int]) -> Iterator[str]:
    layout: Layout = request.layout | {temporary: "write"}
    yield _BASE
    for path, access in sorted(layout.items()):
        yield from (rule.format(f"(subpath {_string(path)})") for rule in _RULES[access])
    writable = (path for path, access in layout.items() if access == "write")
    for folder in (*writable, *pinned_folders(layout)):
        yield f"(deny file-write-unlink (literal {_string(folder)}))"
    names = [_in_any_case(name) for name in (".git", *request.confinement.protected_names)]
    for folder in request.confinement.folders:
        below = f"^{_literal(os.path.join(folder, ''))}(.*/)?"
        dependencies = f"{below}({'|'.join(map(_literal, sorted(DEPENDENCY_FOLDERS)))})/"
        yield "(deny file-write* (require-all (require-any"
        for start in range(0, len(names), _NAMES_IN_A_PATTERN):
            pattern = f"{below}({'|'.join(names[start : start + _NAMES_IN_A_PATTERN])})(/|$)"
            yield f"  (regex {_string(pattern)})"
        yield f"  ) (require-not (regex {_string(dependencies)}))))"
    own_sockets = f"(subpath {_string(temporary)})"
    yield f"(allow network-bind network-inbound (local unix-socket {own_sockets}))"
    yield f"(allow network-outbound (remote unix-socket {own_sockets}))"
    if request.port:
        yield f'(allow network-bind network-inbound (local tcp "localhost:{request.port}"))'
    for port in sorted(ports):
        yield f'(allow network-outbound (remote tcp "localhost:{port}"))'


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _literal(text: str) -> str:
    return "".join(f"\\{letter}" if letter in r"\.^$*+?()[]{}|" else letter for letter in text)


def _in_any_case(name: str) -> str:
    return "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else _literal(c) for c in name)
