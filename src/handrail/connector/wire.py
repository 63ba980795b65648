"""What passes between a client, such as an engine, and the broker.

A connection carries the proofs of `rpc.handshake`, one request, and its answers: a JSON object a
line. Closing it stops a turn.
"""

from typing import Literal

from msgspec import Struct

from handrail.protocol.connector import MAX_MESSAGE_BYTES, Ask, Obstacle
from handrail.protocol.messages import Image
from handrail.protocol.methods.connectors import Connectors, PairingOffer

LOOPBACK = "127.0.0.1"
MAX_LINE_BYTES = 2 * MAX_MESSAGE_BYTES

Hindrance = (
    Obstacle | Literal["lost", "cancelled", "disconnected", "garbled", "not_connected", "unpaired"]
)


class Endpoint(Struct):
    port: int
    token: str
    build: str
    pid: int


class _Tagged(Struct, tag=True):
    pass


class Pair(_Tagged):
    port: int | None


class Unpair(_Tagged):
    site: str | None


class Withdraw(_Tagged):
    pass


class Status(_Tagged):
    pass


class Leave(_Tagged):
    only_if_idle: bool


class Turn(_Tagged):
    site: str
    ask: Ask
    retries: int


class Offered(_Tagged):
    offer: PairingOffer


class Revoked(_Tagged):
    titles: list[str]


class Standing(_Tagged):
    connectors: Connectors


class Leaving(_Tagged):
    agrees: bool


class Waiting(_Tagged):
    """For the connector to dial in, or to end another chat's turn."""

    is_busy: bool


class Streamed(_Tagged):
    markdown: str  # all so far


class Answered(_Tagged):
    markdown: str
    images: list[Image]
    mark: str


class Hindered(_Tagged):
    reason: Hindrance
    is_sent: bool | None  # None if nobody knows


class Problem(_Tagged):
    code: int
    message: str


Request = Pair | Unpair | Withdraw | Status | Leave | Turn
Answer = Offered | Revoked | Standing | Leaving | Waiting | Streamed | Answered | Hindered | Problem
