"""What a page's conversation holds of a chat, and so what is new to it."""

import difflib
from collections.abc import Sequence

from msgspec import Struct

from handrail.connector.fenced import prose_of
from handrail.models.channel import Request
from handrail.models.images import extension
from handrail.protocol.connector import Attachment
from handrail.protocol.messages import AssistantMessage, Image, Message, Text, UserMessage

MOST_IMAGES = 8  # the latest; more could not fit one message to the connector

_HISTORY = "# The conversation so far\nWrite only the assistant's next reply."
_LEFT_OUT = "[An earlier image is left out.]"


class Thread(Struct, frozen=True):
    """Hashes only, so that nothing of a purged chat stays in memory."""

    system: list[int]  # by line
    messages: list[int]
    reply: list[int]  # its prose, by line
    mark: str


class Letter(Struct, frozen=True):
    """One message to the page."""

    after: str | None
    text: str
    attachments: list[Attachment]


def thread_after(request: Request, reply: str, mark: str) -> Thread:
    system, messages = _hashes(_lines(request.prompt.system)), _identities(request.messages)
    return Thread(system, messages, _hashes(_lines(prose_of(reply))), mark)


def letter_for(request: Request, thread: Thread | None) -> Letter:
    """All of the chat, unless the page holds exactly what comes before the news."""
    if thread and (news := _news(request, thread)):
        return _letter(thread.mark, [], news)
    is_fresh = all(isinstance(message, UserMessage) for message in request.messages)
    heading = "# Request" if is_fresh else _HISTORY
    return _letter(None, [request.prompt.system, heading], request.messages)


def _news(request: Request, thread: Thread) -> list[Message] | None:
    count = len(thread.messages)
    known, rest = request.messages[:count], request.messages[count:]
    if len(rest) < 2 or _identities(known) != thread.messages:
        return None
    reply, *news = rest
    if not isinstance(reply, AssistantMessage):
        return None
    prose = _lines(prose_of(reply.text))
    if _hashes(prose[: len(thread.reply)]) != thread.reply:
        return None
    notes = prose[len(thread.reply) :]  # where its images were saved
    if tools := _added(thread.system, _lines(request.prompt.system)):
        notes += ["# Added to your instructions and tools", *tools]
    return [UserMessage([Text("\n".join(notes))]), *news] if notes else news


def _letter(after: str | None, opening: list[str], messages: Sequence[Message]) -> Letter:
    has_roles = any(isinstance(message, AssistantMessage) for message in messages)
    surplus = sum(isinstance(part, Image) for m in messages for part in _parts(m)) - MOST_IMAGES
    texts, attachments = list(opening), list[Attachment]()
    for message in messages:
        pieces = []
        for part in _parts(message):
            if isinstance(part, Text):
                pieces.append(part.text)
            elif (surplus := surplus - 1) >= 0:
                pieces.append(_LEFT_OUT)
            else:
                name = f"image-{len(attachments) + 1}.{extension(part)}"
                attachments.append(Attachment(name, part.media_type, part.data))
                pieces.append(f"[Attached: {name}]")
        text = "\n\n".join(pieces)
        role = "assistant" if isinstance(message, AssistantMessage) else "user"
        texts.append(f"<{role}>\n{text}\n</{role}>" if has_roles else text)
    return Letter(after, "\n\n".join(texts), attachments)


def _parts(message: Message) -> list[Text | Image]:
    assert isinstance(message, UserMessage | AssistantMessage)  # results come as the user's text
    return [part for part in message.parts if isinstance(part, Text | Image)]


def _identities(messages: Sequence[Message]) -> list[int]:
    return [
        hash((type(message), *(p.text if isinstance(p, Text) else p.data for p in _parts(message))))
        for message in messages
    ]


def _added(before: list[int], lines: list[str]) -> list[str]:
    changes = difflib.SequenceMatcher(None, before, _hashes(lines), autojunk=False).get_opcodes()
    return [
        line for kind, _, _, start, end in changes if kind != "equal" for line in lines[start:end]
    ]


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _hashes(lines: list[str]) -> list[int]:
    return [hash(line) for line in lines]
