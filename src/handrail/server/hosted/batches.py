"""What nodes tell each other about turns."""

from msgspec import Struct

from handrail.protocol.events import Event

LOOK = "turns:look"  # a running turn may have to stop; the tables say which
RESEND = "turns:resend"  # the payload is a chat, whose new follower lacks its unfinished items


def topic_of(chat: str) -> str:
    return f"chat:{chat}"


class Batch(Struct, array_like=True):
    """The events of some milliseconds. It is sent once the rows that they show are stored."""

    epoch: int
    number: int  # from 0, within the epoch
    revision_before: int
    revision: int
    events: list[Event]
