"""The `vscode:` provider: the models that attached windows have."""

import asyncio
from collections.abc import Mapping

from handrail.engine.connection import Connection
from handrail.engine.lm.channel import EditorChannel
from handrail.host.editors import Editors
from handrail.models.addresses import settings_of
from handrail.models.channel import ChannelModel, channel_profile
from handrail.models.port import Caller, Model, UnavailableError
from handrail.models.profile import Profile
from handrail.models.providers import VSCODE
from handrail.protocol.errors import HandrailError, UsageError
from handrail.protocol.messages import ModelListing
from handrail.protocol.methods.lm import OWN_VENDOR, EditorModel, EditorModels, SelectModels
from handrail.protocol.settings import ModelSettings

_LISTING_SECONDS = 20  # an extension that provides models may have to start first
_SILENCE_SECONDS = 600


class WindowModels:
    def __init__(self, editors: Editors, env: Mapping[str, str], caller: Caller) -> None:
        """`env` is the asking client's. If that is a window, a prompt for consent belongs there."""
        windows = (editor for editor in editors.with_models() if isinstance(editor, Connection))
        self._windows = sorted(windows, key=lambda window: window.env is not env)
        self._caller = caller

    async def listed(self) -> ModelListing:
        try:
            offers = await asyncio.gather(*map(_offered, self._windows))
        except UnavailableError as error:
            return ModelListing([], [str(error)])
        profiles = (self._profile(model) for offer in offers for model in offer)
        return ModelListing(list({p.id: p.info(None) for p in profiles}.values()), [])

    async def open(self, name: str) -> Model:
        vendor, _, model_id = name.partition("/")
        if not (vendor and model_id) or vendor == OWN_VENDOR:
            raise UsageError(
                f"vscode:{name} is not vscode:VENDOR/ID of another extension's model. "
                "`handrail models` lists them while the folder is open in VS Code."
            )
        if not self._windows:
            raise UnavailableError(
                f"vscode:{name} works only through VS Code, and no window is attached.",
                "Open this folder in VS Code and run Handrail: Open Chat, or choose another model.",
            )
        seconds = settings_of(VSCODE, self._caller).timeout or _SILENCE_SECONDS
        for window in self._windows:
            for model in await _offered(window, vendor):
                if model.id == model_id:
                    profile = self._profile(model)
                    return ChannelModel(profile, EditorChannel(window, model, profile.id, seconds))
        raise UnavailableError(
            f"VS Code does not offer vscode:{name}.",
            "Enable the extension that provides it and sign in there, or choose another model.",
        )

    def _profile(self, model: EditorModel) -> Profile:
        reported = ModelSettings(
            context_window=model.max_input_tokens if model.max_input_tokens > 0 else None,
            tools="native" if model.calls_tools else "text",
            images=model.sees_images,
        )
        return channel_profile(f"vscode:{model.vendor}/{model.id}", reported, self._caller.settings)


async def _offered(window: Connection, vendor: str | None = None) -> list[EditorModel]:
    try:
        async with asyncio.timeout(_LISTING_SECONDS):
            found = await window.request("editor/models", SelectModels(vendor=vendor), EditorModels)
    except (TimeoutError, HandrailError) as error:
        cause = str(error) or f"It did not answer within {_LISTING_SECONDS} s."
        raise UnavailableError(f"VS Code did not list its models. {cause}", "Try again.") from None
    return [model for model in found.models if model.vendor != OWN_VENDOR]
