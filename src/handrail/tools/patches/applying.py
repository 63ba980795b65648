"""What a whole patch makes of the files that it names: all of them, or an error."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec import Struct

from handrail.host.text import decode
from handrail.tools.patches.limits import MAX_PATCHED_BYTES, MAX_PATCHED_LINES
from handrail.tools.patches.rewriting import rewrite
from handrail.tools.patches.shapes import FilePatch, Patch, PatchError


class Patched(Struct):
    path: str
    before: bytes | None  # None if there was no such file
    after: bytes | None  # None if it is deleted
    executable: bool | None = None  # None leaves the mode alone
    origin: str | None = None  # the file that it is renamed or copied from


def apply_patch(
    patch: Patch,
    contents: Mapping[str, bytes | None],
    view: Callable[[str, str], str] = lambda _path, text: text,
) -> list[Patched]:
    """`contents` has each of `patch.paths`.

    `view` gives a path's text as the diff's author saw it, line for line, with secrets masked.
    """
    files = {path: Patched(path, contents[path], contents[path]) for path in patch.paths}
    size = lines = 0
    for part in patch.files:
        content = _source(part, files)
        size, lines = size + len(content), lines + content.count(b"\n")
        if size > MAX_PATCHED_BYTES or lines > MAX_PATCHED_LINES:
            raise PatchError(
                f"The patch's files have over {MAX_PATCHED_BYTES >> 20} MiB or "
                f"{MAX_PATCHED_LINES:,} lines in all. Ask for smaller parts, or for a command."
            )
        path = part.old or part.new or ""
        if part.hunks:
            content = rewrite(content, part.hunks, path, partial(view, path))
        if not part.new and part.hunks and decode(content).text.strip():
            raise PatchError(
                f"The patch deletes {path}, which has lines that the diff does not show. "
                "Ask for a diff of the file as it is now."
            )
        _store(part, content, files)
    changed = [f for f in files.values() if f.before != f.after or f.executable is not None]
    if not changed:
        raise PatchError("The patch changes nothing. Ask for a diff of the files as they are now.")
    return changed


def _source(part: FilePatch, files: dict[str, Patched]) -> bytes:
    if not part.old:
        return b""
    # Git takes a copy from the file as it was, even if the same diff changes it.
    content = files[part.old].before if part.is_copy else files[part.old].after
    if content is not None:
        return content
    if part.old == part.new and part.hunks and not any(hunk.old for hunk in part.hunks):
        return b""  # a new file, though no header says so
    raise PatchError(
        f"The patch needs {part.old}, which does not exist. "
        "Ask for one with paths relative to the project's folder."
    )


def _store(part: FilePatch, content: bytes, files: dict[str, Patched]) -> None:
    if part.old and not part.is_copy:
        files[part.old].after = None
    if not part.new:
        return
    target = files[part.new]
    if target.after is not None:
        raise PatchError(
            f"The patch creates {part.new}, which already exists. "
            "Ask for a diff that changes it, or move it away."
        )
    target.after = content
    if part.executable is not None:
        target.executable = part.executable
    if part.old != part.new:
        target.origin = part.old
