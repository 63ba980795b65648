"""Gets one reply from a model of a VS Code window."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from handrail.engine.connection import Connection
from handrail.engine.lm.failures import conclude
from handrail.engine.lm.messages import for_editor, words_of
from handrail.models.channel import Request
from handrail.models.draft import Draft
from handrail.models.estimate import text_tokens
from handrail.models.images import as_image
from handrail.models.port import ContextOverflowError, ModelError, OutageError
from handrail.protocol.errors import HandrailError
from handrail.protocol.messages import Image, Text, ToolCall
from handrail.protocol.methods.lm import (
    AskEditorModel,
    CountTokens,
    EditorModel,
    LmEnding,
    LmRequest,
    TokenCount,
)

LARGEST_REPLY = 16 << 20
_COUNTING_SECONDS = 10
Part = Text | Image | ToolCall

receivers: dict[tuple[Connection, str], Callable[[Part], None]] = {}  # by window and request


class EditorChannel:
    def __init__(self, window: Connection, model: EditorModel, name: str, silence: float) -> None:
        self._window, self._model, self._name, self._silence = window, model, name, silence

    async def answer(self, request: Request, draft: Draft) -> None:
        ask = AskEditorModel(
            request=os.urandom(6).hex(),
            vendor=self._model.vendor,
            id=self._model.id,
            messages=for_editor(request.prompt.system, request.messages),
            tools=list(request.prompt.tools),
        )
        await self._check_size(ask)
        try:
            ending = await self._stream(ask, draft)
        except BaseException as error:
            self._window.tell("editor/stop", LmRequest(request=ask.request))
            if self._window.is_closed and isinstance(error, HandrailError):
                raise OutageError(
                    f"The VS Code window that serves {self._name} was closed or reloaded.",
                    "Open Handrail's chat in a window of this folder, then resume.",
                ) from None
            raise
        if ending.failure:
            conclude(ending.failure, self._name, draft)

    async def _check_size(self, ask: AskEditorModel) -> None:
        """A provider may drop messages without a word, so near its limit it is asked to count."""
        model, text = self._model, words_of(ask.messages, ask.tools)
        if not 0 < model.max_input_tokens < 2 * text_tokens(text):
            return
        count, tokens = CountTokens(vendor=model.vendor, id=model.id, text=text), 0
        with suppress(TimeoutError, HandrailError):  # the request itself will show what is wrong
            async with asyncio.timeout(_COUNTING_SECONDS):
                tokens = (await self._window.request("editor/count", count, TokenCount)).tokens
        if tokens > model.max_input_tokens:
            raise ContextOverflowError(f"The request is too long for {self._name}.")

    async def _stream(self, ask: AskEditorModel, draft: Draft) -> LmEnding:
        now, size = asyncio.get_running_loop().time, 0

        def receive(part: Part) -> None:
            nonlocal size
            if not deadline.expired() and size <= LARGEST_REPLY:
                size += _write(part, draft)
                deadline.reschedule(now() + (self._silence if size <= LARGEST_REPLY else 0))

        receivers[self._window, ask.request] = receive
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._silence) as deadline:
                    ending = await self._window.request("editor/ask", ask, LmEnding)
        finally:
            del receivers[self._window, ask.request]
        if size > LARGEST_REPLY:
            raise ModelError(
                f"{self._name} sent a reply over the limit of {LARGEST_REPLY >> 20} MB. "
                "Choose another model."
            )
        if deadline.expired():
            raise OutageError(
                f"{self._name} was silent for {self._silence:g} s.",
                "See whether VS Code is asking you something, then resume. For a slow model, "
                "raise timeout under [providers.vscode] in config.toml.",
            )
        return ending


def _write(part: Part, draft: Draft) -> int:
    """Returns its size."""
    match part:
        case Text():
            draft.write(draft.block(0, "text"), part.text)
            return len(part.text)
        case ToolCall():
            block = draft.new_block("call")
            block.id, block.name = part.id, part.name
            draft.write(block, part.arguments)
            return len(part.name + part.arguments)
        case Image():
            if image := as_image(part.data):
                draft.images.append(image)
            return len(part.data)
