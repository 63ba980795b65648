"""What a chat's log says has passed between the engine and the server."""

from collections.abc import Sequence

from msgspec.structs import replace

from handrail.agent.journal import Journal
from handrail.protocol import link
from handrail.protocol.errors import UsageError
from handrail.protocol.items import Item
from handrail.protocol.log import Entry, Linked, Relayed, Said, Settled
from handrail.protocol.messages import AssistantMessage, Image, Text, UserMessage

_GO_ON = "Go on with the task."


class Record:
    def __init__(self, journal: Journal) -> None:
        self.linked: Linked | None = None  # the latest message
        self.is_over = True  # its reply
        self.chat: str | None = None  # the server's
        self.sent = 0  # the position in the transcript up to which the agent has the user's words
        self.hidden: list[str] = []  # the rewound tasks that it knows of
        self.shown: set[int] = set()  # the server's items of that reply
        self._journal, self._calls = journal, set[str]()
        for entry in journal.store.entries(journal.chat):
            self._apply(entry)
        self.inherited = self.linked  # from an earlier task

    def write(
        self, *entries: Entry, items: Sequence[Item] = (), blobs: dict[str, bytes] | None = None
    ) -> None:
        self._journal.write(*entries, items=items, blobs=blobs)
        for entry in entries:
            self._apply(entry)

    def outcome(self, call: str) -> Settled | None:
        """Of a call that the chat has seen before."""
        if call not in self._calls:
            return None
        settled = (
            e for e in self._journal.store.entries(self._journal.chat) if isinstance(e, Settled)
        )
        return next((entry for entry in settled if entry.result.call_id == call), None)

    def words(self, start: int, end: int = 2**62) -> link.Words | None:
        """All that the user, an undo or a hook has said in that part of the transcript."""
        transcript, span = self._journal.transcript, range(start, end)
        said = [
            line.message
            for line in transcript.lines
            if line.position in span and isinstance(line.message, UserMessage)
        ]
        if not said:
            return None
        parts = [part for message in said for part in message.parts]
        whole = "\n\n".join(part.text for part in parts if isinstance(part, Text))
        typed = next((r.text for r in reversed(transcript.requests) if r.position in span), "")
        typed = typed if typed and whole.endswith(typed) else whole
        images = [part for part in parts if isinstance(part, Image)]
        standing = {k: s.text for k, s in transcript.standing.items() if s.position in span}
        return link.Words(
            storable(typed), storable(whole.removesuffix(typed)), images, storables(standing)
        )

    def message(self, linked: Linked) -> link.Message:
        words = self.words(linked.start, linked.end) or link.Words(_GO_ON, "", [], {})
        if linked.hidden != self.hidden:
            words = replace(words, context=self._rewound() + words.context)
        if len(words.context + words.text) > link.MAX_CHARACTERS or words.images[link.MAX_IMAGES :]:
            raise UsageError(
                f"A hosted agent takes {link.MAX_CHARACTERS:,} characters and {link.MAX_IMAGES} "
                "images at a time. Send less, in a new chat."
            )
        return link.Message(linked.agent, linked.chat, words, linked.is_read_only)

    def _rewound(self) -> str:
        earlier = (r.text for r in self._journal.transcript.requests if r.position < self.sent)
        last = "".join([*earlier][-1:])[:200]
        where = f"to just after your answer to {last!r}" if last else "to its beginning"
        return f"[The user took this chat and the files back {where}. Disregard what followed.]\n"

    def _apply(self, entry: Entry) -> None:
        match entry:
            case Linked():
                self.linked, self.is_over, self.shown = entry, False, set()
            case Relayed():
                self.chat, self.sent = entry.chat or self.chat, max(entry.sent, self.sent)
                self.hidden = self.hidden if entry.hidden is None else entry.hidden
                self.is_over |= entry.is_over
                self.shown.update(entry.items)
            case Said(AssistantMessage() as message):
                self._calls.update(call.id for call in message.calls)


def storable(text: str) -> str:
    """The server's database takes no NUL."""
    return text.replace("\0", "\ufffd")


def storables(texts: dict[str, str]) -> dict[str, str]:
    return {storable(label): storable(text) for label, text in texts.items()}
