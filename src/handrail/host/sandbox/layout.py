"""Decides which paths a command may write, only read, or not even read."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping

from handrail.host.paths import parents
from handrail.host.private import socket_folder
from handrail.host.sandbox.contract import Access, Confinement, Layout
from handrail.host.sandbox.credentials import credential_paths, downloads_among_credentials
from handrail.host.sandbox.survey import Findings

_MAX_GIT_FILE_BYTES = 2**18


def private_paths(confinement: Confinement, env: Mapping[str, str]) -> Layout:
    """Credentials and Handrail's own state, with the harmless parts of them."""
    own = (*confinement.hidden, confinement.cache_folder, socket_folder())
    harmless = _real([sys.base_prefix, *downloads_among_credentials(env)])
    return each(harmless, "read") | each(_real([*credential_paths(env), *own]), "none")


def protected_paths(findings: Findings) -> list[str]:
    named_by_git = (path for found in findings.protected for path in _named_by_git(found))
    return [*findings.protected, *named_by_git]


def lay_out(
    confinement: Confinement, findings: Findings, protected: list[str], private: Layout, caches: str
) -> Layout:
    """Every entry exists, and differs from what holds for the folder above it."""
    # Commands can make links. Through one they must not hide, say, a folder of the system's.
    excluded = (p for p in findings.excluded if not os.path.islink(p) or os.path.isfile(p))
    layout = private | each([*confinement.folders, caches], "write")
    guarded = (
        f for f in confinement.folders if confinement.is_protected(f"{os.path.basename(f)}/")
    )
    layout |= each(guarded, "read")  # a task can be started inside `.vscode`
    layout |= each(_real(excluded if confinement.hides_excluded else ()), "none")
    for path in _real(protected):
        if access_to(path, layout) == "write" and path not in confinement.folders:
            layout[path] = "read"
    return {
        path: access
        for path, access in sorted(layout.items())
        if path == "/" or access != access_to(os.path.dirname(path), layout)
    }


def reserved_paths(protected: list[str], layout: Layout, env: Mapping[str, str]) -> list[str]:
    """The links on the way to protected files, and those files that do not exist yet."""
    writable = tuple(f"{path}/" for path, access in layout.items() if access == "write")
    reserved = {path for path in credential_paths(env) if path.startswith(writable)}
    pending, followed = list(protected), set()
    while pending:
        path = pending.pop()
        real = os.path.realpath(path)
        if not os.path.lexists(real):
            reserved.add(real)
        for step in (path, *parents(path)) if real != path else ():
            folder, name = os.path.split(step)
            link = os.path.join(os.path.realpath(folder), name)
            if name == "..":  # a link in that folder's place would lead elsewhere
                reserved.add(os.path.realpath(folder))
            elif os.path.islink(link) and link not in followed:
                followed.add(link)
                pending.append(os.path.join(os.path.dirname(link), os.readlink(link)))
    return sorted(path for path in reserved | followed if access_to(path, layout) == "write")


def each(paths: Iterable[str], access: Access) -> Layout:
    return dict.fromkeys(paths, access)


def access_to(path: str, layout: Layout) -> Access:
    return next((layout[place] for place in (path, *parents(path)) if place in layout), "read")


def pinned_folders(layout: Layout) -> list[str]:
    """Writable folders that must stay put: a guarded file would move away with them."""
    above = {parent for path in layout for parent in parents(path)} - layout.keys()
    return sorted(folder for folder in above if access_to(folder, layout) == "write")


def _real(paths: Iterable[str]) -> list[str]:
    """Those that exist. A setting or a link that leads to /dev/null must not take that away."""
    real = (os.path.realpath(path) for path in paths if os.access(path, os.F_OK))
    return [path for path in real if not re.match(r"/(proc/|dev/(?!shm/))", path)]


def _named_by_git(path: str) -> Iterator[str]:
    """Where a repository keeps its data, further settings and hooks, if not in `.git`."""
    work_tree, name = os.path.split(path)
    if name.lower() != ".git":
        return
    own = next(_paths_in(path, r"^gitdir: (.+)", work_tree), path)
    common = next(_paths_in(f"{own}/commondir", r"(.+)", own), own)
    yield from (own, common)
    yield from _paths_in(f"{common}/config", r'(?i)^\s*hooksPath\s*=\s*"?([^"\n]+)', work_tree)
    yield from _paths_in(f"{common}/config", r'(?i)^\s*path\s*=\s*"?([^"\n]+)', common)
    hooks = f"{common}/hooks"
    if os.access(hooks, os.R_OK) and os.path.isdir(hooks):
        yield from (entry.path for entry in os.scandir(hooks) if entry.is_symlink())


def _paths_in(file: str, pattern: str, base: str) -> Iterator[str]:
    if os.path.isfile(file) and os.access(file, os.R_OK):
        with open(file, "rb") as stream:
            text = os.fsdecode(stream.read(_MAX_GIT_FILE_BYTES).replace(b"\0", b"\n"))
        for found in re.findall(pattern, text, re.MULTILINE):
            yield os.path.join(base, os.path.expanduser(found.strip()))
