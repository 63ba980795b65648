"""Gets one reply from a chat page. A prompt that may have been sent is never sent again unasked."""

import os
import re
from contextlib import aclosing

from handrail.connector import wire
from handrail.connector.client import BROKER_GONE, BrokerClient
from handrail.connector.threads import Letter, Thread, letter_for, thread_after
from handrail.connector.wording import explain
from handrail.models.channel import Request, TryAgain
from handrail.models.draft import Draft
from handrail.models.images import as_image
from handrail.models.port import OutageError
from handrail.protocol.connector import Ask, Attachment, Site
from handrail.protocol.errors import HandrailError
from handrail.rpc.places import short_name

_MOST_THREADS = 100
_IN_A_FILE = "My message is too long to type, so it is attached as {}. Read all of it, and reply."
_FILE = "message.txt"
_WHETHER_SENT = {
    True: "The prompt had been sent; resuming sends it again, in a new conversation.",
    None: "The prompt may have been sent; resuming sends it again, in a new conversation.",
    False: "The prompt was not sent.",
}
# What the page may yet render differently: the end of a code block, and markup in the last line.
_UNSETTLED = re.compile(r"\n[ >]*`{3,}\Z|[\\*_~`\[|$][^\n]*\Z")

# By site and chat. They outlive a task, but not the engine.
_threads: dict[tuple[str, str], Thread] = {}


class PageChannel:
    def __init__(self, broker: BrokerClient, site: Site, model: str | None) -> None:
        self._broker, self._site, self._model = broker, site, model
        self._answered: set[str] = set()  # the chats, in this task
        self._retries: dict[str, int] = {}

    async def answer(self, request: Request, draft: Draft) -> None:
        chat = request.prompt.cache_key
        key = (self._site.id, chat)
        letter = self._fitted(letter_for(request, _threads.get(key)))
        thread = _threads.pop(key, None)  # until the turn has ended, nobody knows what the page has
        ending = await self._take_turn(letter, request, draft)
        if isinstance(ending, wire.Answered):
            _threads[key] = thread_after(request, ending.markdown, ending.mark)
            if len(_threads) > _MOST_THREADS:
                del _threads[next(iter(_threads))]
            self._answered.add(chat)
            _conclude(draft, ending)
            return
        cause, remedy = explain(ending.reason, self._site)
        if ending.is_sent is False and letter.after is not None:
            # A tab that was closed between tasks was no wish to stop this one.
            is_stale = ending.reason == "tab_closed" and chat not in self._answered
            if ending.reason == "lost" or is_stale:
                self._retries[chat] = 1
                raise TryAgain(f"{cause} All of the chat goes into a new conversation.")
            if thread and ending.reason != "tab_closed":
                _threads[key] = thread
        raise OutageError(cause, f"{remedy}, then resume. {_WHETHER_SENT[ending.is_sent]}")

    async def _take_turn(
        self, letter: Letter, request: Request, draft: Draft
    ) -> wire.Answered | wire.Hindered:
        site, chat = self._site, request.prompt.cache_key
        ask = Ask(
            turn=os.urandom(8).hex(),
            conversation=short_name(chat),
            after=letter.after,
            text=letter.text,
            attachments=letter.attachments,
            model=self._model,
            effort=request.prompt.effort,
        )
        turn = wire.Turn(site.id, ask, self._retries.pop(chat, 0))
        try:
            async with aclosing(self._broker.answers(turn)) as answers:
                async for answer in answers:
                    if isinstance(answer, wire.Answered | wire.Hindered):
                        return answer
                    if isinstance(answer, wire.Streamed):
                        _extend(draft, settled(answer.markdown))
                    elif isinstance(answer, wire.Waiting):
                        what = "another chat's reply" if answer.is_busy else "the connector"
                        request.notice(f"Waiting for {what} in the browser.")
        except HandrailError as error:  # the broker says so only before a prompt is passed on
            raise OutageError(str(error), f"Then resume. {_WHETHER_SENT[False]}") from None
        raise OutageError(BROKER_GONE, f"Resume to start it. {_WHETHER_SENT[None]}")

    def _fitted(self, letter: Letter) -> Letter:
        site = self._site
        length = len(letter.text.encode("utf-16-le")) // 2  # as a page counts
        if length <= (site.max_characters or length):
            return letter
        if not site.takes_files:
            raise OutageError(
                f"{site.title} takes at most {site.max_characters:,} characters and no files, and "
                f"this message has {length:,}.",
                "Choose another model, or correct the site in the connector's window.",
            )
        file = Attachment(_FILE, "text/plain", letter.text.encode())
        return Letter(letter.after, _IN_A_FILE.format(_FILE), [file, *letter.attachments])


def settled(markdown: str) -> str:
    last_line = max(markdown.rfind("\n"), 0)
    unsettled = _UNSETTLED.search(markdown, last_line)
    return markdown[: unsettled.start() if unsettled else None].rstrip()


def _extend(draft: Draft, text: str) -> None:
    block = draft.block(0, "text")
    if text.startswith(shown := block.text):
        draft.write(block, text[len(shown) :])


def _conclude(draft: Draft, answer: wire.Answered) -> None:
    _extend(draft, answer.markdown)
    draft.block(0, "text").pieces = [answer.markdown] if answer.markdown else []
    draft.images += [as_image(image.data) or image for image in answer.images]
