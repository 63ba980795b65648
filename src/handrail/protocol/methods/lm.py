"""VS Code's language model API, in both directions: its models for us, and ours for others."""

from typing import Literal

from msgspec import Struct

from handrail.protocol.messages import Image, Text, ToolCall, ToolResult, ToolSpec
from handrail.protocol.methods.base import Empty, Params, Table
from handrail.protocol.methods.models import ModelChoice

OWN_VENDOR = "handrail"


class LmMessage(Struct):
    role: Literal["system", "user", "assistant"]
    parts: list[Text | Image | ToolCall | ToolResult]


class LmPart(Params, kw_only=True):
    """A piece of a reply. Whoever answers sends these as notifications, before the result."""

    request: str
    part: Text | Image | ToolCall


class LmRequest(Params, kw_only=True):
    request: str


class EditorModel(Struct):
    vendor: str
    id: str
    max_input_tokens: int  # 0 if it does not say
    calls_tools: bool
    sees_images: bool


class SelectModels(Params, kw_only=True):
    vendor: str | None = None


class EditorModels(Struct):
    models: list[EditorModel]


class CountTokens(Params, kw_only=True):
    vendor: str
    id: str
    text: str


class TokenCount(Struct):
    tokens: int


class AskEditorModel(LmRequest, kw_only=True):
    vendor: str
    id: str
    messages: list[LmMessage]
    tools: list[ToolSpec]


class LmFailure(Struct):
    code: str  # of a LanguageModelError, or else the name of the error
    message: str


class LmEnding(Struct):
    failure: LmFailure | None = None


class OwnModel(Struct):
    id: str | None  # PROVIDER:NAME; None for whichever is in use
    max_input_tokens: int
    max_output_tokens: int


class OwnModels(Struct):
    models: list[OwnModel]


class AskOwnModel(LmRequest, kw_only=True):
    asker: str  # the id of an extension
    choice: ModelChoice
    profile: str | None = None  # for its model, address and key
    folders: list[str]
    messages: list[LmMessage]
    tools: list[ToolSpec] = []
    must_call: bool = False


METHODS: Table = {
    "lm/part": (LmPart, Empty),
    "lm/list": (ModelChoice, OwnModels),
    "lm/ask": (AskOwnModel, LmEnding),
    "lm/stop": (LmRequest, Empty),
}

EDITOR_METHODS: Table = {
    "editor/models": (SelectModels, EditorModels),
    "editor/count": (CountTokens, TokenCount),
    "editor/ask": (AskEditorModel, LmEnding),
}
"""What the engine asks of a client that has reported `has_models`."""

NOTIFICATIONS = {"editor/part": LmPart, "editor/stop": LmRequest}
