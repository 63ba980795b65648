"""Fills in what a request leaves open: from its profile, then from the task that it carries on."""

import os
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from handrail.agent.route import Route
from handrail.engine.routes import has_rules
from handrail.models.port import Caller
from handrail.models.registry import named_url
from handrail.protocol.errors import UsageError
from handrail.protocol.methods.tasks import WORKFLOW, StartTask, Terms
from handrail.protocol.settings import ProfileSettings, Settings
from handrail.rpc.places import workspace_root
from handrail.store.store import Store

if TYPE_CHECKING:
    from handrail.engine.remote import Host

KEY_NOT_KEPT = ""  # in a waiting message that was meant for a task's own key
_NAMES = ("model", "effort", "access", "max_cost", "max_steps")


def answerer(agent: str | None, latest: Terms | None, store: Store, settings: Settings) -> str:
    """Who would answer: "local", "hosted" or "workflow". `agent` is as in `task/start`."""
    if latest and latest.is_hosted:
        agent = latest.model
    elif agent is None and not latest and (settings.team.url or settings.workflow.url):
        from handrail.team.selection import selection_in

        selected = selection_in(store, settings).agent
        agent = selected.id if selected else None
    return "local" if not agent else "workflow" if agent.startswith(WORKFLOW) else "hosted"


def carried_over(terms: Terms, request: StartTask, is_follow_up: bool) -> Terms | None:
    """Full access and a key are for one task, so neither passes to the next."""
    if terms.is_restored and (request.resume or is_follow_up or request.approve_plan):
        terms = _without_grants(terms, request)
    if terms.access == "full" or request.approve_plan:
        terms = replace(terms, access="ask")
    if request.resume:
        return terms
    if is_follow_up:
        return replace(terms, has_own_key=request.key == KEY_NOT_KEPT)
    if request.approve_plan:
        return replace(terms, has_own_key=terms.has_own_key and not request.base_url)
    return None


def filled_in(request: StartTask, caller: Caller, earlier: Terms | None) -> StartTask:
    settings, env = caller.settings, caller.env
    name = request.profile or (earlier.profile if earlier else None)
    profile = _profile(name, settings)
    if request.profile:
        request = _beneath(request, profile)
    if earlier:
        if request.resume and earlier.access == "read-only":  # whatever mode the client is in now
            request = replace(request, access="read-only")
        request = _beneath(request, earlier)
        if (request.resume or request.approve_plan) and _can_return(earlier.folders, request):
            request = replace(request, folders=list(earlier.folders))
    key = request.key and request.key.strip()
    # The profile's key must not go to a provider other than the one that it is for.
    if not key and profile.key_variable and is_alike(request.model, profile.model):
        key = env.get(profile.key_variable, "").strip()
        if not key:
            raise UsageError(
                f"The profile {name} takes its key from {profile.key_variable}. Set it."
            )
    # It becomes one of the terms, since the client that goes on may have another environment.
    usual_url = named_url(request.model, None, caller)
    if not has_rules(caller):  # a rule may choose a provider whose key must not go there
        request = replace(request, base_url=request.base_url or usual_url)
    if earlier and earlier.has_own_key and not key:
        if request.resume and is_alike(request.model, earlier.model):
            raise UsageError(
                "This task ran on a key of its own, which was not kept. Give it again."
            )
        # The usual key must not go there.
        if not request.resume and request.base_url not in (None, usual_url):
            raise UsageError(
                f"The key for {request.base_url} was for one task, and was not kept. "
                "Ask again, and give that key."
            )
    effort, access = request.effort or settings.effort, request.access or "ask"
    return replace(request, profile=name, key=key or None, effort=effort, access=access)


def terms_of(request: StartTask, route: "Route | Host[Any]") -> Terms:
    return Terms(
        route.first_choice,
        request.base_url or route.address,
        request.effort,
        request.access or "ask",
        request.max_cost,
        request.max_steps,
        request.profile,
        has_own_key=bool(request.key),
        folders=tuple(request.folders),
    )


def _without_grants(terms: Terms, request: StartTask) -> Terms:
    """A backup must not choose where a key goes, nor may a chat go elsewhere unnoticed."""
    if terms.base_url and not (request.base_url or request.model or request.profile):
        raise UsageError(
            f"This task comes from a backup and used the address {terms.base_url}. Give that "
            "again with --base-url, or name a model or a profile."
        )
    access = "read-only" if terms.access == "read-only" else "ask"
    return replace(terms, access=access, base_url=None, profile=None, folders=())


def _profile(name: str | None, settings: Settings) -> ProfileSettings:
    if name and name not in settings.profiles:
        known = ", ".join(settings.profiles)
        advice = f"Use one of: {known}." if known else f"Add [profiles.{name}] to config.toml."
        raise UsageError(f"There is no profile {name}. {advice}")
    profile = settings.profiles.get(name or "", ProfileSettings())
    if (profile.key_variable or profile.base_url) and not profile.model:
        raise UsageError(f"The profile {name} has a key or an address but no model. Add the model.")
    return profile


def _beneath(request: StartTask, source: Terms | ProfileSettings) -> StartTask:
    missing = {name: getattr(source, name) for name in _NAMES if getattr(request, name) is None}
    request = replace(request, **missing)
    if request.base_url is None and is_alike(request.model, source.model):
        return replace(request, base_url=source.base_url)
    return request


def _can_return(folders: tuple[str, ...], request: StartTask) -> bool:
    """Its relative paths mean those folders, unless the workspace has moved since."""
    if not (folders and all(map(os.path.isdir, folders))):
        return False
    return workspace_root(folders[0]) == workspace_root(request.folders[0])


def is_alike(model: str | None, other: str | None) -> bool:
    """They have the same provider."""
    return (model or "").partition(":")[0] == (other or "").partition(":")[0]
