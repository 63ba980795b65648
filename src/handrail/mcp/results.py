"""What a server sent, as bounded and redacted text and images."""

import json
import os
from collections.abc import Callable, Iterable
from typing import Annotated

from msgspec import Meta

from handrail.mcp.schemas import Json
from handrail.models.images import MAX_IMAGE_BYTES, as_image, from_base64
from handrail.protocol.effects import UseChat
from handrail.protocol.errors import HandrailError
from handrail.protocol.messages import Image
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool, count

PAGE_CHARACTERS = 20_000
KEPT_CHARACTERS = 2**20
MAX_IMAGES = 4
_SHOWN_CHARACTERS = 4000
_BLOB = "mcp-"


def content_of(blocks: Iterable[Json]) -> tuple[str, list[Image]]:
    texts: list[str] = []
    images: list[Image] = []
    for block in blocks:
        block = block.get("resource", block)
        if "text" in block:
            texts.append(f"[{block['uri']}]\n{block['text']}" if "uri" in block else block["text"])
        elif (encoded := block.get("data", block.get("blob"))) is not None:
            texts.append(_binary(encoded, block.get("mimeType", "binary data"), images))
        else:
            texts.append(resource_line(block))
    return "\n".join(texts), images


def resource_line(resource: Json) -> str:
    about = (resource.get(key) for key in ("name", "mimeType", "description"))
    return f"{resource.get('uri') or resource.get('uriTemplate')}: {'; '.join(filter(None, about))}"


def blocks_of(result: Json) -> list[Json]:
    blocks: list[Json] = result["content"]
    if "structuredContent" in result and not any("text" in block for block in blocks):
        blocks = [*blocks, {"text": json.dumps(result["structuredContent"], ensure_ascii=False)}]
    return blocks


def of_call(result: Json, screen: Callable[[str], str]) -> Outcome:
    return outcome_of(blocks_of(result), screen, result.get("isError", False))


def outcome_of(blocks: Iterable[Json], screen: Callable[[str], str], failed: bool) -> Outcome:
    text, images = content_of(blocks)
    if len(text) > KEPT_CHARACTERS:  # cut again after masking: half a key would be missed
        text = screen(text[: KEPT_CHARACTERS + PAGE_CHARACTERS])[:-PAGE_CHARACTERS]
        text += "\n[The rest was not kept. Ask the server for less.]"
    else:
        text = screen(text) or "(no content)"
    name, is_long = _BLOB + os.urandom(3).hex(), len(text) > PAGE_CHARACTERS
    size = count(text.rstrip().count("\n") + 1, "line")
    return Outcome(
        _page(text, name, 0),
        text.strip().partition("\n")[0][:200] if failed else size,
        failed,
        output=text[:_SHOWN_CHARACTERS],
        images=tuple(images),
        blobs={name: text.encode()} if is_long else {},
        loaded=(MORE.name,) * is_long,
    )


def _binary(encoded: str, kind: str, images: list[Image]) -> str:
    try:
        raw = from_base64(encoded, kind).data
    except ValueError:
        return f"[{kind}: not valid base64]"
    if (image := as_image(raw)) and len(raw) <= MAX_IMAGE_BYTES and len(images) < MAX_IMAGES:
        images.append(image)
        return f"[image {len(images)}]"
    if kind.startswith("text/") or kind.endswith(("json", "xml")):
        return raw.decode(errors="replace")
    return f"[{kind}, {len(raw):,} bytes: not passed on]"


def _page(text: str, name: str, start: int) -> str:
    end = start + PAGE_CHARACTERS
    if end >= len(text):
        return text[start:]
    rest = f'{len(text) - end:,} more characters: {MORE.name} with id="{name}", start={end}'
    return f"{text[start:end]}\n[{rest}]"


class More(Arguments, frozen=True):
    id: str
    start: Annotated[int, Meta(ge=0)] = 0


def _prepare(arguments: More, bench: Bench) -> Plan:
    async def execute(permit: Permit) -> Outcome:
        whole = bench.blob(arguments.id) if arguments.id.startswith(_BLOB) else None
        if whole is None:
            raise HandrailError("No such result is stored. Use the id that the result gave.")
        return Outcome(_page(whole.decode(), arguments.id, arguments.start) or "(the end)")

    return Plan(UseChat(), execute)


MORE = Tool(
    "mcp_more",
    "read",
    "Read on in a long result of an MCP server.",
    More,
    lambda arguments: "Read more of a result",
    _prepare,
)
