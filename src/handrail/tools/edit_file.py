from typing import Annotated

from msgspec import Meta

from handrail.host.diffs import MAX_LINES, is_too_spread
from handrail.host.text import Decoded
from handrail.protocol.effects import ReadPath
from handrail.protocol.errors import HandrailError
from handrail.tools import notebooks, splice
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool
from handrail.tools.changes import check_size, outdated, plan_write
from handrail.tools.documents import load_existing
from handrail.tools.guards import check_complete, check_unmasked

MAX_EDITS = 500
MAX_PLACES = 100_000
MAX_SEARCHED = 10**9  # characters; each edit goes through all of the text


class Edit(Arguments, frozen=True):
    old_text: str
    new_text: str
    replace_all: bool | None = None


class EditFile(Arguments, frozen=True):
    path: str
    old_text: str | None = None
    new_text: str | None = None
    replace_all: bool | None = None
    edits: (
        Annotated[list[Edit], Meta(description="Several edits instead: in order, all or none")]
        | None
    ) = None
    encoding: str | None = None


def prepare(arguments: EditFile, bench: Bench) -> Plan:
    place = bench.locate(arguments.path)
    edits = _edits(arguments)

    async def execute(_: Permit) -> Outcome | Plan:
        document = await load_existing(place, bench, arguments.encoding)
        if bench.seen.get(place.path, document.digest) != document.digest:
            return outdated(document, bench, edits[0].old_text)
        decoded = document.decode()
        _check_encoding(decoded, edits)
        _check_effort(decoded.text, edits)
        places = 0

        def view(text: str) -> str:
            return document.view(decoded.text if document.is_notebook else text, bench)

        def apply(text: str) -> str:
            nonlocal places
            for number, edit in enumerate(edits, 1):
                check_complete(edit.old_text, edit.new_text)
                check_unmasked(edit.old_text, text)
                if edit.replace_all:
                    _check_extent(text, edit, MAX_PLACES - places, bench)
                try:
                    text, found = splice.replace(
                        text, edit.old_text, edit.new_text, bool(edit.replace_all), view
                    )
                except HandrailError as error:
                    which = f"Edit {number} of {len(edits)}: " * (len(edits) > 1)
                    raise HandrailError(f"Nothing was written. {which}{error}") from None
                places += found
            return text

        text = notebooks.change_sources(decoded.text, apply) if document.is_notebook else None
        text = apply(decoded.text) if text is None else text
        _check_spread(decoded.text, text)
        note = f" {places} places." * (places > 1)
        return plan_write(place, document, decoded, text, bench, note)

    return Plan(ReadPath(place), execute)


def _edits(arguments: EditFile) -> list[Edit]:
    edits = list(arguments.edits or ())
    if arguments.old_text or arguments.new_text or not edits:
        if arguments.old_text is None or arguments.new_text is None:
            raise HandrailError("Give both old_text and new_text, or a list of edits.")
        edits.insert(0, Edit(arguments.old_text, arguments.new_text, arguments.replace_all))
    if len(edits) > MAX_EDITS:
        raise HandrailError(f"Nothing was written: give up to {MAX_EDITS} edits in one call.")
    if not all(edit.old_text for edit in edits):
        raise HandrailError(
            "old_text is empty. To insert, repeat a neighbouring line in both texts; "
            "to create a file, use write_file."
        )
    return edits


def _check_effort(text: str, edits: list[Edit]) -> None:
    if len(text) * len(edits) > MAX_SEARCHED:
        raise HandrailError(
            f"Nothing was written: a file of this size takes up to {MAX_SEARCHED // len(text)} "
            "edits in one call. Make several calls, or use a command."
        )


def _check_extent(text: str, edit: Edit, places_left: int, bench: Bench) -> None:
    """Beforehand, as a short call could take minutes, or all of the memory."""
    places = splice.count(text, edit.old_text)
    if places > places_left:
        raise HandrailError(f"Nothing was written: over {MAX_PLACES:,} places. Use a command.")
    check_size(len(text) + places * (len(edit.new_text) - len(edit.old_text)), bench)


def _check_spread(before: str, after: str) -> None:
    if is_too_spread(before, after):
        raise HandrailError(
            f"Nothing was written: the changes of one call may span about {MAX_LINES:,} lines. "
            "Make a call for each part of the file, or use a command."
        )


def _check_encoding(decoded: Decoded, edits: list[Edit]) -> None:
    if decoded.has_unknown_bytes and not all((e.old_text + e.new_text).isascii() for e in edits):
        raise HandrailError(
            f"Nothing was written: the file is not {decoded.encoding.upper()}, and the edit is "
            "not plain ASCII. Name the file's `encoding`, such as cp1252 or gbk."
        )


TOOL = Tool(
    "edit_file",
    "edit",
    "Replace old_text by new_text. old_text must match the file exactly, whitespace included and "
    "without line numbers, and only once unless replace_all is set: use the shortest unique text. "
    "In a notebook, match the source of a cell.",
    EditFile,
    lambda arguments: f"Edit {arguments.path}",
    prepare,
)
