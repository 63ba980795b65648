"""Gitignore patterns, matched one name at a time.

Trying every pattern on every path is too slow for a large listing, and one regular expression for
a whole pattern lets a repository stall the engine by backtracking. So each folder keeps what is
left to match of each pattern, and folders with the same remainders are one object.
"""

import fnmatch
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

ANY_DEPTH = "**"


class Pattern(NamedTuple):
    order: int
    source: str  # a negation lifts only the patterns of its own source
    names: tuple[str, ...]  # globs, as `fnmatch` reads them
    negated: bool
    folders_only: bool


def parse(lines: Iterable[str], source: str) -> Iterator[Pattern]:
    for order, line in enumerate(lines):
        line = line.lower()
        glob = line.rstrip(" ")
        if glob.endswith("\\") and glob != line:
            glob += " "
        negated = glob.startswith("!")
        glob = glob.removeprefix("!")
        names = [_for_fnmatch(name) for name in glob.split("/") if name]
        if not names or line.startswith("#"):
            continue
        if "/" not in glob.rstrip("/"):
            names.insert(0, ANY_DEPTH)
        if names[-1] == ANY_DEPTH:
            names.append("*")
        yield Pattern(order, source, tuple(names), negated, glob.endswith("/"))


def _for_fnmatch(name: str) -> str:
    if "\\" not in name and "[^" not in name:
        return name
    return re.sub(
        r"\\([*?\[])|\\(.)|\[\^", lambda part: f"[{part[1]}]" if part[1] else part[2] or "[!", name
    )


class Folder:
    """What the patterns say about the entries of a folder."""

    def __init__(
        self, patterns: frozenset[Pattern], shared: dict[frozenset[Pattern], "Folder"]
    ) -> None:
        self._shared = shared
        self._at_any_depth = frozenset(p for p in patterns if p.names[0] == ANY_DEPTH)
        self._next = sorted({_without_any_depth(pattern) for pattern in patterns})
        globs = {pattern.names[0] for pattern in self._next if not _is_plain_negation(pattern)}
        # Nearly every name matches nothing, which these three can tell in a third of the time.
        self._names = set(filter(_is_literal, globs))
        self._endings = tuple(
            glob[1:] for glob in globs if glob[0] == "*" and _is_literal(glob[1:])
        )
        others = globs - self._names - {f"*{ending}" for ending in self._endings}
        self._others = re.compile("|".join(map(fnmatch.translate, sorted(others))) or "(?!)").match

    @staticmethod
    def root(patterns: Iterable[Pattern]) -> "Folder":
        return Folder(frozenset(patterns), {})

    def excludes(self, name: str) -> bool:
        if name in self._names or name.endswith(self._endings) or self._others(name):
            return bool(name) and _verdict(p for p in self._matching(name) if not p.folders_only)
        return False

    def enter(self, name: str) -> "Folder":
        patterns = self._at_any_depth
        if name in self._names or name.endswith(self._endings) or self._others(name):
            matching = self._matching(name)
            if _verdict(matching):
                return _EXCLUDED
            patterns |= {p._replace(names=p.names[1:]) for p in matching if len(p.names) > 1}
        if patterns not in self._shared:
            self._shared[patterns] = Folder(patterns, self._shared)
        return self._shared[patterns]

    def _matching(self, name: str) -> list[Pattern]:
        return [pattern for pattern in self._next if _fits(name, pattern.names[0])]


class _ExcludedFolder(Folder):
    """As in git, no negation reaches into it."""

    def __init__(self) -> None:
        pass

    def excludes(self, name: str) -> bool:
        return True

    def enter(self, name: str) -> Folder:
        return self


_EXCLUDED = _ExcludedFolder()


def _verdict(matching: Iterable[Pattern]) -> bool:
    last_word = {p.source: not p.negated for p in matching if len(p.names) == 1}
    return any(last_word.values())


def _without_any_depth(pattern: Pattern) -> Pattern:
    first = next(index for index, name in enumerate(pattern.names) if name != ANY_DEPTH)
    return pattern._replace(names=pattern.names[first:])


def _is_plain_negation(pattern: Pattern) -> bool:
    """It matters only for a name that another pattern matches."""
    return pattern.negated and len(pattern.names) == 1


def _is_literal(glob: str) -> bool:
    return "*" not in glob and "?" not in glob and "[" not in glob


def _fits(name: str, glob: str) -> bool:
    if _is_literal(glob):
        return name == glob
    if glob[0] == "*" and _is_literal(glob[1:]):
        return name.endswith(glob[1:])
    return fnmatch.fnmatchcase(name, glob)
