"""What the choices in a client's options, settings and menus come to, before any task."""

from collections.abc import Mapping

from handrail.engine.routes import has_rules
from handrail.engine.terms import is_alike
from handrail.engine.workspace import Workspace
from handrail.models.port import Caller
from handrail.models.providers import COMPATIBLE
from handrail.models.registry import named_model
from handrail.protocol.methods.models import ModelChoice, ResolvedTerms, ResolveTerms
from handrail.protocol.settings import ProfileSettings


def resolved(asked: ResolveTerms, workspace: Workspace, env: Mapping[str, str]) -> ResolvedTerms:
    """The settings are read only if they matter, so that menus still work while they are broken."""
    profiles = workspace.caller(env).settings.profiles if asked.profile else {}
    profile = profiles.get(asked.profile or "", ProfileSettings())
    model, address = asked.given.model, asked.given.base_url
    if not asked.is_default:
        model = model or profile.model
    elif profile.model and is_alike(asked.model or profile.model, profile.model):
        model, address = profile.model, None
    if asked.model and address and not model:
        model = _usual_at(address, workspace, workspace.caller(env))
    # An address belongs to one provider: another's key must not be sent to it.
    keeps_provider = not asked.model or is_alike(asked.model, model)
    return ResolvedTerms(
        asked.model or model,
        address if keeps_provider else None,
        asked.effort or profile.effort,
        asked.access or profile.access or "ask",
        keeps_provider,
    )


def address_of(choice: ModelChoice, caller: Caller) -> str | None:
    profile = caller.settings.profiles.get(choice.profile or "", ProfileSettings())
    return choice.base_url or (profile.base_url if is_alike(choice.model, profile.model) else None)


def _usual_at(address: str, workspace: Workspace, caller: Caller) -> str | None:
    """The model that an address without one is for, or only the provider if it is to be found."""
    if not has_rules(caller):
        return named_model(None, caller) or COMPATIBLE.name
    from handrail.engine.router import Router

    candidates = Router(workspace, caller, None, address).candidates
    if candidates.needs_discovery:
        return COMPATIBLE.name
    return next((candidate.model for candidate in candidates.for_main().queue), None)
