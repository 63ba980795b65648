"""Why a page gives no reply, and what the user can do about it."""

from handrail.connector.wire import Hindrance
from handrail.protocol.connector import Site

HOW_TO_PAIR = 'Run `handrail connector pair`, or "Pair Browser Model Connector" in VS Code'

_WORDS: dict[Hindrance, tuple[str, str]] = {
    "sign_in": ("{site} asks you to sign in.", "Sign in on its page"),
    "bot_check": ("{site} asks whether you are a person.", "Answer that on its page"),
    "usage_limit": ("{site} says that a usage limit is reached.", "Wait until it is lifted"),
    "tab_closed": ("The tab of {site} was closed.", "Keep the next one open"),
    "no_permission": (
        "The connector has no permission for {origin}.",
        "Grant it in the connector's window",
    ),
    "unreachable": ("{origin} did not load.", "Check that it opens in the browser"),
    "page_changed": (
        "The page of {site} does not fit its adapter.",
        "Look at its tab, and correct the site in the connector's window",
    ),
    "page_error": ("{site} shows an error in place of a reply.", "Look at its tab"),
    "no_reply": ("{site} gave no reply, or did not finish it.", "Look at its tab"),
    "lost": ("The page of {site} no longer shows this conversation.", "Leave its tab alone"),
    "cancelled": ("The connector stopped the reply of {site}.", "Look at its tab"),
    "disconnected": (
        "The browser with {site} was closed, or its connector was reloaded.",
        "Open the browser",
    ),
    "garbled": ("The reply of {site} is too large, or malformed.", "Ask for less at a time"),
    "not_connected": (
        "The connector for {site} is not connected.",
        "Open the browser that has it, and check that it is switched on",
    ),
    "unpaired": ("The connector for {site} was unpaired.", HOW_TO_PAIR),
}


def explain(reason: Hindrance, site: Site) -> tuple[str, str]:
    """The cause, and the remedy without its full stop."""
    cause, remedy = _WORDS[reason]
    return cause.format(site=site.title, origin=site.origin), remedy


def model_ids(site: Site) -> list[str]:
    return [f"browser:{site.id}", *(f"browser:{site.id}/{model}" for model in site.models)]
