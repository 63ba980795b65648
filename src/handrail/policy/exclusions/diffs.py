"""Takes the changes to excluded files out of what git printed."""

import codecs
import re
from collections.abc import Callable

NOTICE = "[The changes to this file are hidden: it is excluded.]"
MAX_LEADING_FOLDERS = 32
# Under --graph every line starts with a margin, which is as wide throughout one file's diff.
_HEADER = r"([|*\\/_ ]*)(diff --(?:git|cc|combined)|---|\+\+\+|(?:rename|copy) (?:from|to)) (.+)"
_HUNK = r"(@@+) ((?:[-+]\d+(?:,\d+)? )+)@@"
_NEXT_PART = r"diff --(?:git|cc|combined) |commit [0-9a-f]{7}"
_BINARY_LINE = r"(?:literal|delta) \d+|[A-Za-z](?:[!-~]{5})+|"
QUOTED = r'"((?>[^"\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*+)"'


def hide_diffs(output: str, is_excluded: Callable[[str], bool]) -> str:
    if "@@ -" not in output and "GIT binary patch" not in output:
        return output
    lines = output.split("\n")
    kept: list[str] = []
    index = margin = 0
    hidden = in_headers = False
    while index < len(lines):
        line = lines[index].removesuffix("\r")
        if (end := _end_of_changes(lines, index, margin)) > index:
            if not hidden:
                kept += lines[index:end]
            elif in_headers:
                kept.append(line[:margin] + NOTICE)
            index, in_headers = end, False
            continue
        if header := re.fullmatch(_HEADER, line):
            if not in_headers or header[2].startswith("diff"):
                hidden = False
            margin, in_headers = len(header[1]), True
            hidden = hidden or any(map(is_excluded, _possible_paths(header[2], header[3])))
        kept.append(lines[index])
        index += 1
    return "\n".join(kept)


def _end_of_changes(lines: list[str], start: int, margin: int) -> int:
    """The line after the hunk or binary patch at `start`; `start` itself if there is none."""
    first, end = lines[start][margin:], start + 1
    last = len(lines) - (lines[-1] == "")
    if first.startswith("GIT binary patch"):
        while end < last and re.fullmatch(_BINARY_LINE, lines[end][margin:].rstrip()):
            end += 1
        return end
    if not (hunk := re.match(_HUNK, first)):
        return start
    parents = len(hunk[1]) - 1
    remaining = sum(int(extent.partition(",")[2][:12] or 1) for extent in hunk[2].split())
    while end < last:
        line = lines[end][margin:]
        if not line.startswith("\\ "):  # "No newline at end of file" is not counted
            if remaining <= 0 or re.match(_NEXT_PART, line) or re.match(_HUNK, line):
                break
            remaining -= _versions_holding(line, parents)
        end += 1
    return end


def _versions_holding(line: str, parents: int) -> int:
    """A --word-diff line has no signs to tell by, so it counts once, which errs towards hiding."""
    signs = line[:parents]
    if signs.strip("+- ") or "{+" in line or "[-" in line:
        return 1
    return signs.count("-") or 1 + signs.count(" ")


def _possible_paths(header: str, names: str) -> list[str]:
    """Each name less any leading folders: git's prefix and root are not known here."""
    if quoted := re.findall(QUOTED, names):
        paths = [unquote(name) for name in quoted]
    elif header == "diff --git":  # the same name twice; if not, `rename` lines follow
        paths = [names[len(names) // 2 + 1 :]]
    else:
        paths = [names.partition("\t")[0]]
    return [
        path.split("/", skipped)[-1]
        for path in paths
        for skipped in range(min(path.count("/"), MAX_LEADING_FOLDERS) + 1)
    ]


def unquote(name: str) -> str:
    escaped = name.encode("utf-8", "replace")
    return codecs.decode(escaped, "unicode_escape").encode("latin-1").decode("utf-8", "replace")
