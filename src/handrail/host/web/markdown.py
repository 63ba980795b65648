"""Turns a downloaded page into text.

HTML is converted by this module run as a program: a hostile page can then be given up on, and
cannot crash the engine or leave it larger.
"""

import asyncio
import sys
from contextlib import suppress

import psutil
from w3lib.encoding import html_to_unicode

from handrail import installation
from handrail.host.text import Decoded
from handrail.protocol.errors import HandrailError

# Each link is given the page's whole address, so a small page can become gigabytes.
_MAX_MARKDOWN_BYTES = 10**7
_MAX_MEMORY = 500 * 10**6
_WATCH_SECONDS = 0.05
_SWOLLEN = "The page is too large as Markdown. Fetch a smaller one."
_HTML = ("text/html", "application/xhtml+xml")


async def readable(body: bytes, media_type: str, charset: str | None, url: str) -> str:
    is_html = media_type in _HTML
    label = charset if is_html else charset or "utf-8"  # only HTML can name its own encoding
    _, text = html_to_unicode(label and f"{media_type}; charset={label}", body)
    if Decoded(text).is_binary or body.startswith(b"%PDF-"):
        raise HandrailError("This is not text. Only HTML and text can be fetched.")
    return await _converted(text, url) if is_html else text


async def _converted(html: str, url: str) -> str:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *installation.python("-m", __name__, url), stdin=pipe, stdout=pipe
    )
    talk = asyncio.create_task(process.communicate(html.encode()))
    try:
        while not (await asyncio.wait([talk], timeout=_WATCH_SECONDS))[0]:
            with suppress(psutil.NoSuchProcess):  # only Linux would enforce a resource limit
                if psutil.Process(process.pid).memory_info().rss > _MAX_MEMORY:
                    raise HandrailError(_SWOLLEN)
    finally:
        if process.returncode is None:
            process.kill()
        markdown, _ = await talk
    if process.returncode:
        raise HandrailError("This page's HTML cannot be converted. Try the browser tool.")
    if len(markdown) > _MAX_MARKDOWN_BYTES:
        raise HandrailError(_SWOLLEN)
    return markdown.decode()


if __name__ == "__main__":
    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

    options = ConversionOptions(
        base_url=sys.argv[1],
        extract_metadata=False,
        compact_tables=True,
        exclude_selectors=["svg", 'img[src^="data:"]'],
        preprocessing=PreprocessingOptions(remove_forms=False),  # some sites are one large form
    )
    page = convert(sys.stdin.buffer.read().decode(), options)
    sys.stdout.buffer.write((page.content or "").encode()[: _MAX_MARKDOWN_BYTES + 1])
