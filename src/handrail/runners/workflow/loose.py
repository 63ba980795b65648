"""Reads JSON of which nothing is certain: a workflow, and often a model, wrote it."""

import json
from typing import Any

from handrail.host.text import displayable

Fields = dict[str, Any]

_MOST_ENTRIES = 1000  # a reply has room for millions, and the engine would stand still


def as_fields(text: str) -> Fields | None:
    """None unless it is a JSON object. Models leave line breaks in strings, so those pass."""
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def text_of(fields: Fields, *names: str) -> str:
    """The first of these that is text and not blank, as it stands."""
    values = (fields.get(name) for name in names)
    return next((displayable(v) for v in values if isinstance(v, str) and v.strip()), "")


def entries(value: object) -> list[object]:
    return value[:_MOST_ENTRIES] if isinstance(value, list) else [] if value is None else [value]


def records(value: object) -> list[Fields]:
    return [entry for entry in entries(value) if isinstance(entry, dict)]


def cut(text: str, limit: int) -> str:
    mark = " [truncated]"
    return text if len(text) <= limit else text[: limit - len(mark)] + mark


def line(text: str, limit: int = 200) -> str:
    return cut(" ".join(text.split()), limit)
