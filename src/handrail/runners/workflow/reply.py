"""Finds the response contract in a workflow's output."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, TypeVar

from msgspec import Struct

from handrail.host.text import displayable
from handrail.runners.workflow.loose import Fields, as_fields, cut, entries, line, records, text_of

T = TypeVar("T")

MAX_TEXT = 200_000  # characters of the message, and of all code together
MAX_ENTRIES = 20  # of each list
_DEPTH = 8
_MOST_LAYERS = 30
_JSON_CHARACTERS = 20_000
_DESCRIPTION_CHARACTERS = 2000
_UPDATE_CHARACTERS = 4000
_WRAPPERS = ("output", "result", "answer", "data", "response")
_TEXTS = ("message", "answer", "text", "content", "response", "follow_up_question", "final_html")
_UPDATES = ("context_update", "contextUpdate", "memory_update", "memoryUpdate")
_LISTS = ("actions", "patches", "commands", "codes", "attachments")
_CODE_KEY = re.compile(r"([\w+-]+)_code")
# In `exit_code` and the like, the first word is no language.
_NO_LANGUAGES = ("error", "exit", "status", "country", "language", "postal", "zip")
_NO_ACTION = "an action that has neither a diff nor a command"
_FENCE = re.compile(r"```(?:json)?\s*(?=\{)", re.IGNORECASE)


class Action(Struct, frozen=True):
    kind: Literal["patch", "command"]
    body: str  # the diff, or the command line
    place: str  # the file of a diff that names none, or the command's folder
    id: str
    title: str
    description: str


class Code(Struct, frozen=True):
    language: str
    source: str
    label: str = ""


class Offer(Struct, frozen=True):
    """An attachment, as the workflow describes it."""

    name: str
    media_type: str
    url: str
    size: int | None


class Reply(Struct):
    message: str = ""
    question: str = ""
    memory: str = ""
    actions: list[Action] = []
    codes: list[Code] = []
    attachments: list[Offer] = []
    left_out: list[str] = []  # in words


def parse_reply(output: object) -> Reply:
    layers, reply = list(islice(_layers(output, 0), _MOST_LAYERS)), Reply()
    reply.question = cut(_first(layers, "follow_up_question").strip(), _UPDATE_CHARACTERS)
    reply.memory = line(_first(layers, *_UPDATES), _UPDATE_CHARACTERS)
    actions = {(a.kind, a.body, a.place): a for layer in layers for a in _actions(layer, reply)}
    reply.actions = _bounded(actions.values(), "actions", reply)
    codes = {(c.language, c.source): c for layer in layers for c in _codes(layer)}
    reply.codes = _bounded(codes.values(), "code blocks", reply)
    while sum(len(code.source) for code in reply.codes) > MAX_TEXT:  # half of one would mislead
        reply.codes.remove(max(reply.codes, key=lambda code: len(code.source)))
        reply.left_out.append(f"a code block, as all together may have {MAX_TEXT:,} characters")
    offers = {offer.url: offer for layer in layers for offer in _offers(layer)}
    reply.attachments = _bounded(offers.values(), "attachments", reply)
    message = _message(output, layers)
    if not (message or reply.actions or reply.codes or reply.attachments or reply.memory):
        is_blank = any(isinstance(layer.get("message", 0), str | None) for layer in layers)
        is_empty = is_blank or output in (None, "", {}, [])
        message = "" if is_empty else fenced(_as_json(output), "json")
    reply.message = cut(message.strip(), MAX_TEXT)
    return reply


def fenced(source: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}{language}\n{source.rstrip(chr(10))}\n{fence}"


def _as_json(output: object) -> str:
    """Only its start is ever made: indented, a deep list is hundreds of times its size."""
    text = ""
    for piece in json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(output):
        if len(text := text + piece) > _JSON_CHARACTERS:
            break
    return cut(displayable(text), _JSON_CHARACTERS)


def _layers(value: object, depth: int) -> Iterator[Fields]:
    """The outermost first."""
    fields = _unpacked(value) if isinstance(value, str) else value
    if isinstance(fields, dict) and depth <= _DEPTH:
        yield fields
        for name in _WRAPPERS:
            yield from _layers(fields.get(name), depth + 1)


def _unpacked(text: str) -> Fields | None:
    """Prose may quote JSON as an example, so a fence within it has to be plainly the contract."""
    text = text.strip()
    if text.startswith("{"):
        return as_fields(text)
    if not (opening := _FENCE.search(text)):
        return None
    inside, _, after = text[opening.end() :].rpartition("```")
    fields = as_fields(inside)
    if fields is None or not (opening.start() or after):
        return fields
    return fields if "message" in fields and fields.keys() & {*_LISTS, *_UPDATES} else None


def _first(layers: list[Fields], *names: str) -> str:
    return next(filter(None, (text_of(layer, *names) for layer in layers)), "")


def _message(output: object, layers: list[Fields]) -> str:
    for names in (_TEXTS, _WRAPPERS):
        for layer in layers:
            for name in names:
                text = text_of(layer, name)
                if text and not (name in _WRAPPERS and _unpacked(text) is not None):
                    return text
    return displayable(output) if isinstance(output, str) and not layers else ""


def _actions(layer: Fields, reply: Reply) -> Iterator[Action]:
    for name in ("actions", "patches", "commands"):
        for entry in entries(layer.get(name)):
            bare = {"diff" if name == "patches" else "command": entry}
            if action := _action(entry if isinstance(entry, dict) else bare):
                yield action
            elif _NO_ACTION not in reply.left_out:
                reply.left_out.append(_NO_ACTION)


def _action(fields: Fields) -> Action | None:
    """`requiresApproval` is not even read: everything asks."""
    diff = text_of(fields, "diff", "patch", "unifiedDiff")
    command = text_of(fields, "command", "cmd", "shell").strip()
    about = (
        line(text_of(fields, "id")),
        line(text_of(fields, "title", "name")),
        cut(text_of(fields, "description", "summary").strip(), _DESCRIPTION_CHARACTERS),
    )
    if diff and (not command or text_of(fields, "type") == "patch"):
        file = text_of(fields, "file", "path", "filename", "target").strip()
        return Action("patch", diff, file, *about)
    folder = text_of(fields, "cwd", "workingDirectory").strip()
    return Action("command", command, folder, *about) if command else None


def _codes(layer: Fields) -> Iterator[Code]:
    for found in islice(filter(None, map(_CODE_KEY.fullmatch, layer)), MAX_ENTRIES + 1):
        if found[1] not in _NO_LANGUAGES and (source := text_of(layer, found[0])):
            yield Code(_language(found[1]), source)
    for each in records(layer.get("codes")):
        if source := text_of(each, "source"):
            yield Code(_language(text_of(each, "language")), source, line(text_of(each, "label")))


def _language(name: str) -> str:
    return re.sub(r"[^a-z0-9+#.-]", "", name[:30].lower())


def _offers(layer: Fields) -> Iterator[Offer]:
    for each in records(layer.get("attachments")):
        media_type, size = line(text_of(each, "mimeType"), 100), each.get("sizeBytes")
        inline = text_of(each, "base64")
        url = text_of(each, "downloadUrl", "dataUrl", "url") or (
            inline and f"data:;base64,{inline}"
        )
        known_size = size if type(size) is int and 0 <= size < 2**53 else None
        yield Offer(text_of(each, "filename", "name"), media_type, url.strip(), known_size)


def _bounded(found: Iterable[T], what: str, reply: Reply) -> list[T]:
    kept = list(found)
    if len(kept) > MAX_ENTRIES:
        reply.left_out.append(f"the {what} after the first {MAX_ENTRIES}")
    return kept[:MAX_ENTRIES]
