"""Reading the record a page at a time, and changing it by preview and apply.

Clients know no inspector: they show what a page holds, as text, and send its links back.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from handrail.protocol.inspectors import Inspector
from handrail.protocol.methods.base import Mutation, Params, Table

Short = Annotated[str, Meta(max_length=4096)]
Values = Annotated[dict[Short, Short], Meta(max_length=20)]


class Query(Params, kw_only=True):
    inspector: Inspector
    subject: Short | None = None  # one thing in it, such as a chat; by default its overview
    search: Short = ""
    cursor: Short | None = None  # a page's `next`
    limit: Annotated[int, Meta(gt=0, le=200)] = 50


class Link(Struct, frozen=True):
    inspector: Inspector
    subject: str


class Field(Struct, frozen=True):
    """A value that the user gives before the preview."""

    name: str
    label: str
    value: str = ""
    kind: Literal["line", "text", "file", "folder"] = "line"
    choices: tuple[str, ...] = ()


class Offer(Struct, frozen=True):
    action: str
    label: str
    values: dict[str, str] = {}
    fields: tuple[Field, ...] = ()


class Row(Struct, frozen=True):
    cells: list[str]
    data: dict[str, Any]  # the same for programs, with numbers as numbers
    opens: Link | None = None
    offers: tuple[Offer, ...] = ()


class Page(Struct, frozen=True):
    title: str
    columns: list[str]
    rows: list[Row]
    notes: list[str] = []  # sentences that go above the rows
    text: str = ""  # verbatim, below them
    links: dict[str, Link] = {}  # by label, the inspector's other pages
    offers: tuple[Offer, ...] = ()
    can_search: bool = False
    next: str | None = None


class PreviewChange(Params, kw_only=True):
    """Any client may, and nothing changes."""

    inspector: Inspector
    action: Short
    values: Values = {}


class Preview(Struct, frozen=True):
    title: str
    lines: list[str]
    digest: str
    is_permanent: bool
    blocked: str | None  # why this client cannot apply it now


class ApplyChange(Mutation, kw_only=True):
    """Refused unless a preview made now would have this digest."""

    inspector: Inspector
    action: Short
    values: Values = {}
    digest: Short


class Applied(Struct, frozen=True):
    """Kept as a receipt, so it quotes nothing that a purge would have to erase."""

    lines: list[str]


class Progress(Struct, frozen=True):
    """Sent as `inspect/progress` to the client that waits for a long change."""

    text: str


METHODS: Table = {
    "inspect/read": (Query, Page),
    "inspect/preview": (PreviewChange, Preview),
    "inspect/apply": (ApplyChange, Applied),
}
