"""Browser connectors. None has a command id, so that no receipt holds a pairing value."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from handrail.protocol.methods.base import Empty, Params, Table

Port = Annotated[int, Meta(ge=1, le=65535)]


class PairConnector(Params, kw_only=True):
    port: Port | None = None  # that leads to the broker's, if the browser is on another machine


class PairingOffer(Struct):
    value: str
    port: int  # the broker's own
    text: str  # what to do with the value


class UnpairConnector(Params, kw_only=True):
    site: str | None = None  # None is all of them, and a value that has not been used yet


class UnpairedConnectors(Struct):
    text: str


class ConnectorStatus(Struct):
    site: str
    title: str
    origin: str
    models: list[str]
    state: Literal["ready", "answering", "needs attention", "not connected"]
    advice: str


class Connectors(Struct):
    paired: list[ConnectorStatus]
    folder: str | None  # the managed one, once it has been prepared
    port: int | None
    is_offer_open: bool
    problem: str | None


class PrepareConnector(Params, kw_only=True):
    source: str | None = None  # a folder with the built connector; by default Handrail's own


class ConnectorFolder(Struct):
    path: str
    steps: list[str]


class ConnectorEvent(Struct, omit_defaults=True):
    """Nothing that a user, a model or a page wrote fits in here."""

    at: float
    site: str  # the adapter's id
    status: str
    is_new_conversation: bool | None = None
    retries: int | None = None
    prompt_characters: int | None = None
    attachments: int | None = None
    reply_characters: int | None = None
    images: int | None = None
    sent_ms: int | None = None
    first_text_ms: int | None = None
    total_ms: int | None = None


class ConnectorDiagnostics(Struct):
    columns: list[str]
    rows: list[list[str]]  # the events in words, newest first
    events: list[ConnectorEvent]


METHODS: Table = {
    "connector/status": (Params, Connectors),
    "connector/pair": (PairConnector, PairingOffer),
    "connector/withdraw": (Params, Empty),  # the pairing value
    "connector/unpair": (UnpairConnector, UnpairedConnectors),
    "connector/folder": (PrepareConnector, ConnectorFolder),
    "connector/diagnostics": (Params, ConnectorDiagnostics),
}
