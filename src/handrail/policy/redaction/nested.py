"""Masks JSON string by string: escapes would hide a secret, and a mask could swallow a quote."""

from collections.abc import Callable
from typing import Any


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    match value:
        case str():
            return change(value)
        case list():
            return [with_texts(part, change) for part in value]
        case dict():
            return {change(name): with_texts(part, change) for name, part in value.items()}
    return value
