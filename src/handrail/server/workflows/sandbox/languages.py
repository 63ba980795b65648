"""Liquid and JMESPath, as workflows have them. Only the sandbox's processes import this."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import jmespath
from jmespath.functions import Functions
from liquid import BoundTemplate, Environment, Undefined
from liquid.stringify import to_liquid_string

_KEPT_CHARACTERS = 200_000  # of templates, which parsing can make 100 times as large
_FENCED = re.compile(r"^[ \t]*```(?:json)?[ \t]*\r?\n(?=\s*[\[{])", re.MULTILINE | re.IGNORECASE)
_OPENING = re.compile(r'(?:\[\s*)?\{\s*"|\[\s*"')
_STRING_OR_BRACKET = re.compile(r'"(?>[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(
        None if isinstance(value, Undefined) else value, ensure_ascii=False, indent=indent
    )


class JsonObject(dict[str, Any]):
    """Liquid would print an object in Python's notation."""

    def __str__(self) -> str:
        return _json(self)


class _Liquid(Environment):
    # Not its limit on output, whose buffer turns CRLF into LF. The process is that limit.
    loop_iteration_limit = 100_000
    logical_not_operator = True
    logical_parentheses = True
    suppress_blank_control_flow_blocks = False


_LIQUID = _Liquid()
_LIQUID.add_filter("json", _json)
_LIQUID.add_filter("json_text", lambda value: _json(to_liquid_string(value, False))[1:-1])
_LIQUID.add_filter("url_part", lambda value: quote(to_liquid_string(value, False), safe=""))
del _LIQUID.tags["include"], _LIQUID.tags["render"]  # there are no other templates


_PARSED: dict[str, BoundTemplate] = {}


def _parsed(source: str) -> BoundTemplate:
    """What is kept counts towards the memory of every later job, whoever's that is."""
    if source not in _PARSED:
        if sum(map(len, _PARSED)) > _KEPT_CHARACTERS:
            _PARSED.clear()
        _PARSED[source] = _LIQUID.from_string(source)
    return _PARSED[source]


def render(source: str, scope: dict[str, Any]) -> str:
    return _parsed(source).render(scope)


def references(source: str, _: None) -> list[tuple[str, str | None]]:
    """The first two parts of each name that the template reads and has not set itself."""
    analysis = _parsed(source).analyze(include_partials=False)
    if unknown := sorted(analysis.filters.keys() - _LIQUID.filters.keys()):
        raise ValueError(f"there is no filter {unknown[0]}")
    paths = ([*use.segments, None] for uses in analysis.globals.values() for use in uses)
    return [(str(root), part if isinstance(part, str) else None) for root, part, *_ in paths]


def check_query(source: str, _: None) -> None:
    waiting = [jmespath.compile(source).parsed]
    while waiting:
        part = waiting.pop()
        if part["type"] == "function_expression" and part["value"] not in Functions.FUNCTION_TABLE:
            raise ValueError(f"there is no function {part['value']}")
        waiting += [child for child in part["children"] if isinstance(child, dict)]


def extract(source: str, value: Any) -> tuple[bool, Any]:
    """Whether there is JSON, and what the query finds in it."""
    for found in _json_in(value) if isinstance(value, str) else [value]:
        return True, jmespath.search(source, found)
    return False, None


def _json_in(text: str) -> Iterator[Any]:
    """The likeliest first: all of the text, a code block, then an object or list amid prose."""
    decoder = json.JSONDecoder(strict=False)  # models put bare line breaks into strings
    with suppress(ValueError):
        yield decoder.decode(text.lstrip("\ufeff"))
    for fence in _FENCED.finditer(text):
        with suppress(ValueError):
            yield decoder.raw_decode(text[fence.end() :].lstrip())[0]
    end = 0
    while opening := _OPENING.search(text, end):
        end = _closing(text, opening.start())  # a part of broken JSON must not pass for the whole
        with suppress(ValueError):
            yield decoder.decode(text[opening.start() : end])


def _closing(text: str, start: int) -> int:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if not depth:
            return token.end()
    return len(text)
