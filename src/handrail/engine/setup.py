"""Saves the choices of `handrail setup`."""

from handrail.engine.workspace import Workspace
from handrail.host.settings import save_values
from handrail.models.providers import KEYLESS, NAMEABLE, TEAM
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.models import SavedSetup, SaveSetup


def save_setup(choices: SaveSetup, workspace: Workspace) -> SavedSetup:
    if choices.provider not in NAMEABLE:
        raise UsageError(f"There is no provider {choices.provider}. Use: {', '.join(NAMEABLE)}.")
    if choices.provider == TEAM.name and (choices.key or choices.base_url):
        raise UsageError("A team server's address and key are set by `handrail login`. Use that.")
    if NAMEABLE[choices.provider] in KEYLESS and (choices.key or choices.base_url):
        raise UsageError(f"{choices.provider}: models take no address and no key. Leave them out.")
    values: dict[tuple[str, ...], str] = {}
    if choices.model:
        prefix = f"{choices.provider}:"
        values[("model",)] = prefix + choices.model.removeprefix(prefix)
    if choices.base_url:
        values["providers", choices.provider, "base_url"] = choices.base_url
    save_values(workspace.config_file, values)
    key_store = choices.key and workspace.credentials.put(choices.provider, choices.key)
    return SavedSetup(workspace.config_file, key_store or None)
