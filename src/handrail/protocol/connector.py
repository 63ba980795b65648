"""What passes between the broker and a browser connector: one JSON object a WebSocket message.

    connector: Hello        broker: Challenge        connector: Proof        broker: Welcome

A proof is the HMAC-SHA256, in hex, of `ROLE CONNECTOR_NONCE BROKER_NONCE`. Its key is the UTF-8 of
the secret, and ROLE is `broker` or `connector`. At first the secret is that of the pairing value,
`handrail-pair.PORT.ID.SECRET`. That handshake spends it: from then on the secret is its proof for
the ROLE `key`, which both sides work out and neither sends.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from handrail.protocol.messages import Effort, Image

SOCKET_PATH = "/connector"
PAIRING_PREFIX = "handrail-pair"
MAX_MESSAGE_BYTES = 64 * 2**20

Hex = Annotated[str, Meta(pattern=r"^[0-9a-f]{16,64}\Z")]
Name = Annotated[str, Meta(pattern=r"^[0-9A-Za-z][0-9A-Za-z._-]{0,63}\Z")]
Mark = Annotated[str, Meta(max_length=1000)]
Html = Annotated[str, Meta(max_length=4_000_000)]

Obstacle = Literal[
    "sign_in",
    "bot_check",
    "usage_limit",
    "tab_closed",
    "no_permission",  # for the site's origin
    "unreachable",  # the page did not load
    "page_changed",  # the adapter finds no composer, send button, model or the like
    "page_error",  # the page shows an error in place of a reply
    "no_reply",  # sent, but no reply began, or it stalled
]


class Site(Struct, frozen=True):
    """What the engine needs to know of an adapter. A pairing is bound to its id and origin."""

    id: Name  # the models are `browser:ID` and `browser:ID/MODEL`
    title: Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]{1,80}\Z")]
    origin: Annotated[str, Meta(pattern=r"^https?://[0-9A-Za-z.:\[\]_-]{1,260}\Z")]
    models: Annotated[list[Name], Meta(max_length=100)]
    efforts: Annotated[list[Effort], Meta(max_length=7)]
    takes_images: bool
    takes_files: bool
    max_characters: Annotated[int, Meta(ge=1000)] | None  # of the composer
    context_window: Annotated[int, Meta(ge=1000)] | None


class Attachment(Struct, frozen=True):
    name: str
    media_type: str
    data: bytes


class _Tagged(Struct, tag_field="type", frozen=True):
    pass


class Hello(_Tagged, tag="hello", frozen=True):
    id: Hex  # from the pairing value
    nonce: Hex


class Challenge(_Tagged, tag="challenge", frozen=True):
    nonce: Hex
    proof: Hex


class Proof(_Tagged, tag="proof", frozen=True):
    """Sent only if the challenge's proof was right."""

    proof: Hex
    version: Name  # of the connector's manifest
    site: Site


class Welcome(_Tagged, tag="welcome", frozen=True):
    pass


class Refused(_Tagged, tag="refused", frozen=True):
    """The socket closes next. Before a right challenge, anyone may have sent this."""

    reason: Literal["unknown", "version", "site", "unpaired"]
    message: str  # for the user


class Probe(_Tagged, tag="probe", frozen=True):
    """Asks for `Readiness`. It comes often enough to keep a service worker awake."""


class Readiness(_Tagged, tag="readiness", frozen=True):
    obstacle: Obstacle | None


class Ask(_Tagged, tag="ask", frozen=True):
    """One at a time. It ends with one `Done` or `Failed`, also after a `Cancel`."""

    turn: str
    conversation: str  # the same for all turns of a chat
    after: Mark | None  # of the reply that the page must end with; None for a new conversation
    text: str
    attachments: list[Attachment]
    model: str | None  # None leaves the page's choice alone
    effort: Effort | None


class Cancel(_Tagged, tag="cancel", frozen=True):
    turn: str


class Sent(_Tagged, tag="sent", frozen=True):
    """Goes just before the send button is pressed."""

    turn: str


class Progress(_Tagged, tag="progress", frozen=True):
    turn: str
    html: Html  # all of the reply so far


class Done(_Tagged, tag="done", frozen=True):
    turn: str
    html: Html
    images: Annotated[list[Image], Meta(max_length=20)]
    mark: Mark  # by which the connector can tell that the page still ends with this reply


class Failed(_Tagged, tag="failed", frozen=True):
    turn: str
    reason: Obstacle | Literal["lost", "cancelled"]  # lost: the page does not end with `after`


FromConnector = Hello | Proof | Readiness | Sent | Progress | Done | Failed
FromBroker = Challenge | Welcome | Refused | Probe | Ask | Cancel
