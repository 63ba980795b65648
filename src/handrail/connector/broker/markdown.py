"""Turns the cleaned HTML of a reply back into the Markdown that the model wrote."""

import re
import secrets

from html_to_markdown import (
    ConversionError,
    ConversionOptions,
    PreprocessingOptions,
    convert,
)

_AS_WRITTEN = ConversionOptions(
    extract_metadata=False,
    compact_tables=True,
    bullets="-",
    skip_images=True,
    preprocessing=PreprocessingOptions(enabled=False),
)
_CODE = re.compile(r'(<pre><code(?: class="[^"<]*")?>)([^<]*)(?=</code></pre>)')
# The converter trims blank lines off code, so each block passes between two lines of this.
_EDGE = secrets.token_hex(16)
_EDGES = re.compile(rf"^[ >]*{_EDGE}\n| ?{_EDGE} ?", re.MULTILINE)  # a table's cell has one line


def as_markdown(html: str) -> str | None:
    """None if it is not text."""
    try:
        markdown = convert(_CODE.sub(_edged, html), _AS_WRITTEN).content or ""
    except ConversionError:
        return None
    return _EDGES.sub("", markdown).strip("\n")


def _edged(block: re.Match[str]) -> str:
    opening, code = block.groups()
    ending = "\n" if code and not code.endswith("\n") else ""
    return f"{opening}{_EDGE}\n{code}{ending}{_EDGE}\n"
