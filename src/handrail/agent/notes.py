"""Has the model write down what it learnt in the turns that a summary replaces."""

from collections.abc import Sequence

from handrail.agent import prompt
from handrail.agent.journal import Journal
from handrail.agent.limits import Limits
from handrail.agent.narrator import Narrator, SilentNarrator
from handrail.agent.route import Route, Seat
from handrail.agent.summary import cut_to, requests_text
from handrail.agent.transcript import Line, Transcript
from handrail.models.estimate import fixed_tokens, text_tokens
from handrail.models.port import ModelError, UnavailableError
from handrail.protocol.errors import HandrailError
from handrail.protocol.messages import AssistantMessage, Text, ToolResult, UserMessage

_FEWEST_TOKENS_A_MESSAGE = 40


async def write_notes(
    route: Route, journal: Journal, limits: Limits, dropped: Sequence[Line], room: int, length: int
) -> str | None:
    """None if that failed. The request has at most `room` tokens, the notes about `length`."""
    while True:
        try:
            seat = await route.enter(journal)
        except HandrailError as error:
            journal.notice(f"The summary is made without a model. {error}", "warning")
            return None
        await seat.model.ready()
        listener = SilentNarrator(journal, limits, seat, "summary")
        try:
            notes = await _notes_by(seat, listener, journal.transcript, dropped, room, length)
        except UnavailableError as error:
            listener.run.outcome = "unavailable"
            if route.has_fallback:
                route.fall_back(error)
                continue
            return None
        except ModelError:
            notes = None
        listener.run.outcome = listener.run.outcome or "done" if notes else "failed"
        return notes


async def _notes_by(
    seat: Seat,
    listener: Narrator,
    transcript: Transcript,
    dropped: Sequence[Line],
    room: int,
    length: int,
) -> str | None:
    fixed = fixed_tokens(prompt.NOTES, ())
    room = min(room, seat.limit - fixed)
    room_for_reply = seat.room_after(room + fixed)
    opening = f"{requests_text(transcript.requests)}\n<notes>\n{transcript.notes}\n</notes>\n"
    closing = f"Now write the new notes, in at most {length // 2} words."
    room -= text_tokens(opening + closing)
    if room < _FEWEST_TOKENS_A_MESSAGE:
        return None
    turns = _fitted([_as_text(line) for line in dropped], room)
    conversation = seat.model.converse(prompt.NOTES, (), None, "notes")
    conversation.add(UserMessage([Text(f"{opening}<turns>\n{turns}\n</turns>\n{closing}")]))
    reply = await listener.ask(conversation, room_for_reply, outlasts_outages=False)
    is_usable = reply.stop != "refusal" and not reply.message.calls
    return (cut_to(reply.message.text.strip(), length) or None) if is_usable else None


def _as_text(line: Line) -> str:
    match line.message:
        case ToolResult(text=text):
            return f"Result e{line.evidence}: {text}"
        case AssistantMessage() as reply:
            calls = (f"Call {call.name} {call.arguments}" for call in reply.calls)
            return "\n".join([f"Agent: {reply.text}", *calls])
        case UserMessage(parts):
            return "User: " + "".join(part.text for part in parts if isinstance(part, Text))


def _fitted(texts: list[str], room: int) -> str:
    """The newest, with the longest cut to an equal share."""
    texts = texts[-(room // _FEWEST_TOKENS_A_MESSAGE) :]
    share = room
    for done, size in enumerate(sorted(map(text_tokens, texts))):
        share = room // (len(texts) - done) - 1
        if size > share:
            break
        room -= size + 1
    return "\n".join(cut_to(text, share) for text in texts)
