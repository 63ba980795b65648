"""The `glob` argument of listing and searching: gitignore patterns, plus {a,b}."""

import os
import re
from collections.abc import Callable

from handrail.host.paths import place_of
from handrail.protocol.effects import Place
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Bench

MAX_ALTERNATIVES = 100
MAX_CHARACTERS = 5000
_BRACES = re.compile(r"\{([^{}]*)\}")


class Selection:
    """The files below `place` that match `glob`, counted from there or from the task's folder."""

    def __init__(self, place: Place, glob: str | None, bench: Bench) -> None:
        if not os.path.exists(place.path) or os.path.realpath(place.path) != place.path:
            raise HandrailError(f"{place.shown} does not exist, or has been replaced by a link.")
        self._place, self._folders, self._privacy = place, bench.folders, bench.privacy
        self._matches: Callable[[str], bool] | None = None
        self.names: list[str] = []  # lets ripgrep skip most other files
        if glob:
            from pathspec import GitIgnoreSpec

            patterns = expand_braces(glob.removeprefix("./").removeprefix(bench.folders[0]))
            if glob.startswith("!"):
                patterns.insert(0, "*")
            elif all(re.search(r"\*\.\w+$", pattern) for pattern in patterns):
                self.names = [pattern.rpartition("/")[2] for pattern in patterns]
            try:
                self._matches = GitIgnoreSpec.from_lines(patterns).match_file
            except ValueError as error:
                raise HandrailError(f"{error}. Use a glob such as src/**/*.py.") from None

    def keeps(self, path: str) -> bool:
        matches, below = self._matches, path[len(self._place.path) + 1 :]
        is_selected = not matches or matches(below) or matches(self.shown(path))
        return is_selected and not self._privacy.objection(path)

    def shown(self, path: str) -> str:
        """The path as the model should write it."""
        return place_of(path, self._folders).shown


def expand_braces(glob: str) -> list[str]:
    if len(glob) > MAX_CHARACTERS:
        raise HandrailError(f"The glob has over {MAX_CHARACTERS:,} characters. Shorten it.")
    done, waiting = [], [glob]
    while waiting:
        pattern = waiting.pop()
        if braces := _BRACES.search(pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            waiting += [before + choice + after for choice in braces[1].split(",")]
        else:
            done.append(pattern)
        if len(done) + len(waiting) > MAX_ALTERNATIVES:
            raise HandrailError(f"The glob has over {MAX_ALTERNATIVES} alternatives. Use fewer.")
    return done
