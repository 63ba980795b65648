"""What the user agreed to for one folder, which passes to no other."""

from collections.abc import Mapping

import msgspec

from handrail.host.identity import mark_of
from handrail.protocol.methods.composer import Choices
from handrail.store.store import Store

GIVEN_TO = "consents given to"  # the mark of that folder


def without_consents(facts: Mapping[str, str]) -> dict[str, str | None]:
    """None for each consent. A revoked trust stays revoked."""
    kept: dict[str, str | None] = {
        name: None
        if name.startswith(("accepted command: ", "hooks of ", "selected at "))
        else value
        for name, value in facts.items()
    }
    if facts.get("trust") == "granted":
        kept["trust"] = None
    choices = msgspec.json.decode(facts.get("choices", "{}"), type=Choices)
    if choices.access == "auto":
        choices.access = None
        kept["choices"] = msgspec.json.encode(choices).decode()
    return kept


def bind_to_folder(store: Store, root: str) -> None:
    """Another project that has taken the root's path starts with none."""
    facts, mark = store.facts(), mark_of(root)
    if mark and facts.get(GIVEN_TO) != mark:
        store.put_facts({**without_consents(facts), GIVEN_TO: mark})
