"""Finds the first syntax error in a file, so that an edit can report what it broke."""

import json
import re
import symtable
import sys
import warnings
from concurrent.futures import Future, ThreadPoolExecutor

from handrail.host.grammars import GRAMMAR_OF, language, suffix_of

MAX_CHARACTERS = 2**20
_JSON_WITH_COMMENTS = r"([tj]sconfig[\w.-]*|devcontainer|\.eslintrc|\.(vscode|zed)[\\/].*)\.json$"
_checker = ThreadPoolExecutor(1)


class Check:
    """Of one edit. It runs while the engine waits for the disk."""

    def __init__(self, path: str, before: str, after: str) -> None:
        self._edit = (path, before, after)
        self._result: Future[str | None] | None = None

    def start(self) -> None:
        self._result = _checker.submit(newly_broken, *self._edit)

    def error(self) -> str | None:
        return self._result.result() if self._result else newly_broken(*self._edit)


def can_check(path: str, text: str) -> bool:
    is_known = suffix_of(path) in (*GRAMMAR_OF, ".json", ".ipynb", ".toml")
    return is_known and len(text) <= MAX_CHARACTERS and not re.search(_JSON_WITH_COMMENTS, path)


def newly_broken(path: str, before: str, after: str) -> str | None:
    """An error that was there before says more about the parser or the dialect than the edit."""
    if not (can_check(path, before) and can_check(path, after)):
        return None
    suffix = suffix_of(path)
    for check in (_strict_error, _grammar_error):
        error = check(suffix, after)
        if error is None and check is _strict_error and suffix in (".py", ".pyi"):
            return None
        if error and not (before.strip() and check(suffix, before)):
            return error
    return None


def _strict_error(suffix: str, text: str) -> str | None:
    try:
        if suffix in (".py", ".pyi"):
            with warnings.catch_warnings(action="ignore"):
                symtable.symtable(text, "", "exec")  # `ast.parse` makes an object of every node
        elif suffix in (".json", ".ipynb"):
            json.loads(text)
        elif suffix == ".toml":
            import tomllib

            tomllib.loads(text)
    except SyntaxError as error:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        return f"line {error.lineno}: {error.msg} (as Python {version} reads it)"
    except ValueError as error:
        return str(error)
    except (RecursionError, MemoryError):  # nested too deeply to judge
        pass
    return None


def _grammar_error(suffix: str, text: str) -> str | None:
    if suffix not in GRAMMAR_OF:
        return None
    from tree_sitter import Parser

    node = Parser(language(*GRAMMAR_OF[suffix])).parse(text.encode()).root_node
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    problem = f"missing {node.type!r}" if node.is_missing else "unexpected text"
    return f"line {node.start_point.row + 1}: {problem}"
