"""Finding, choosing and setting up models."""

from msgspec import Struct

from handrail.protocol.messages import Effort, ModelListing
from handrail.protocol.methods.base import Access, Params, Table


class ModelChoice(Params, kw_only=True):
    model: str | None = None  # PROVIDER:NAME; by default from the environment and settings
    base_url: str | None = None
    profile: str | None = None  # its address serves a model of its provider


class ChosenModel(Struct):
    model: str


class ResolveTerms(Params, kw_only=True):
    """What a client's choices come to. Those made here beat the profile's.

    No server is asked. A profile that does not exist sets nothing; `task/start` refuses it.
    """

    given: ModelChoice  # from the client's options or settings
    is_default: bool = False  # `given` makes way for a profile's model and address
    profile: str | None = None
    model: str | None = None  # in place of the given one
    effort: Effort | None = None
    access: Access | None = None


class ResolvedTerms(Struct):
    """To show, and to send in `task/start` with the profile. That fills in what is None."""

    model: str | None
    base_url: str | None
    effort: Effort | None
    access: Access
    keeps_provider: bool  # of the given model, so a key that was given with it may be sent


class SaveSetup(Params, kw_only=True):
    """Idempotent, and has no command id so that no receipt is derived from a key."""

    provider: str
    key: str | None = None
    base_url: str | None = None
    model: str | None = None  # becomes the default


class SavedSetup(Struct):
    config_file: str
    key_store: str | None  # where the key went, in words


METHODS: Table = {
    "model/list": (ModelChoice, ModelListing),
    "model/choose": (ModelChoice, ChosenModel),
    "terms/resolve": (ResolveTerms, ResolvedTerms),
    "setup/save": (SaveSetup, SavedSetup),
}
