"""What the composer holds. It lives in the engine, so that no editor stores task text."""

from typing import Literal

from msgspec import Struct

from handrail.protocol.messages import Effort
from handrail.protocol.methods.base import Empty, Params, Table
from handrail.protocol.methods.context import Attachment


class Unsent(Struct):
    text: str
    attachments: list[Attachment]


class ReadUnsent(Params, kw_only=True):
    chat: str | None = None  # None for the message that would start a new chat


class SaveUnsent(Params, kw_only=True):
    chat: str | None = None
    message: Unsent


class Choices(Struct, forbid_unknown_fields=True):
    profile: str | None = None
    model: str | None = None
    effort: Effort | None = None
    # By default the profile's, or else "ask". Full access is never kept.
    access: Literal["read-only", "ask", "auto"] | None = None
    ide_context: bool = True
    review_context: bool = False
    pinned: list[str] = []


class SaveChoices(Params, kw_only=True):
    choices: Choices


class ChooseProfile(Params, kw_only=True):
    """What the profile sets replaces earlier choices. Later ones beat it."""

    name: str | None


METHODS: Table = {
    "unsent/read": (ReadUnsent, Unsent),
    "unsent/save": (SaveUnsent, Empty),
    "choices/read": (Params, Choices),
    "choices/save": (SaveChoices, Empty),
    "choices/profile": (ChooseProfile, Choices),
}
