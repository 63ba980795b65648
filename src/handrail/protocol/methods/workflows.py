"""Workflows as agents: where they are, and what their replies attach."""

from typing import Annotated

from msgspec import Meta, Struct

from handrail.protocol.methods.account import Address, Named
from handrail.protocol.methods.base import Mutation, Params, Table


class WorkflowListing(Struct):
    workflows: list[Named]  # an id is what `task/start` and `account/select_agent` take as `agent`
    problem: str | None = None  # why the team server's are missing


class WorkflowSetup(Struct):
    """What is known without asking a server."""

    address: str | None  # None: the team server's, if there is one
    workflow_id: str | None
    webhook_path: str
    streaming: bool
    timeout: float
    has_key: bool


class ConfigureWorkflow(Params, kw_only=True):
    """Changes only what is given; an empty text takes a setting, or the key, away.

    It has no command id, so that no receipt is derived from a key.
    """

    address: Address | None = None
    workflow_id: str | None = None
    webhook_path: str | None = None
    streaming: bool | None = None
    timeout: float | None = None
    key: Annotated[str, Meta(max_length=1000)] | None = None  # good for this address only
    can_keep: bool = False  # the client can keep the key if the system has no key store


class WorkflowConfigured(Struct):
    setup: WorkflowSetup
    key_store: str | None  # where the key went, in words
    to_keep: dict[str, str]  # otherwise what the client must keep, and give to `key/lend`
    to_forget: list[str]  # names that it must keep no longer


class SaveAttachment(Mutation, kw_only=True):
    """Nothing is downloaded before this."""

    chat: str | None = None  # by default the latest
    id: int
    path: str  # absolute: the file, or a folder for a file of the attachment's name
    overwrite: bool = False


class SavedAttachment(Struct):
    path: str
    size: int


METHODS: Table = {
    "workflow/list": (Params, WorkflowListing),
    "workflow/setup": (Params, WorkflowSetup),
    "workflow/configure": (ConfigureWorkflow, WorkflowConfigured),
    "attachment/save": (SaveAttachment, SavedAttachment),
}
