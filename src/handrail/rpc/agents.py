"""Which agent the options of a command or a program ask for."""

from collections.abc import Mapping

_OF_A_MODEL = ("model", "base_url", "key", "profile", "effort")


def means_local_agent(terms: Mapping[str, object]) -> bool:
    """A hosted agent or a workflow would ignore these, so they mean the local one.

    The engine cannot draw that conclusion: an editor sends its model with every message.
    """
    return any(terms.get(name) for name in _OF_A_MODEL)
