"""The organization and the agent that a workspace uses. Cheap to import and to read."""

import msgspec

from handrail.protocol.methods.account import Named, Selection
from handrail.protocol.methods.tasks import WORKFLOW
from handrail.protocol.settings import Settings
from handrail.store.store import Store
from handrail.team.address import checked_address


def address_in(settings: Settings) -> str | None:
    return checked_address(settings.team.url) if settings.team.url else None


def configured_name(settings: Settings) -> str:
    """Of the workflow in the settings."""
    return settings.workflow.id or settings.workflow.webhook_path


def selection_in(store: Store, settings: Settings) -> Selection:
    """Ids mean nothing to another server, so each address has a selection of its own."""
    address = address_in(settings)
    saved = store.facts().get(_fact(address)) if address or settings.workflow.url else None
    selection = msgspec.json.decode(saved or "{}", type=Selection)
    if selection.agent and selection.agent.id == WORKFLOW:  # whichever the settings name by now
        return Selection(selection.organization, Named(WORKFLOW, configured_name(settings)))
    return selection


def select(store: Store, address: str | None, selection: Selection) -> None:
    store.put_facts({_fact(address): msgspec.json.encode(selection).decode()})


def _fact(address: str | None) -> str:
    return f"selected at {address or 'no team server'}"
