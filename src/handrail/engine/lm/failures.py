"""What an error from one of VS Code's models means for the task."""

import re

from handrail.models.channel import TryAgain
from handrail.models.draft import Draft, Stop
from handrail.models.failures import stream_error
from handrail.models.port import ContextOverflowError, ModelError, OutageError
from handrail.protocol.methods.lm import LmFailure

_LONGEST_DETAIL = 600
_LATER = "Resume later, or choose another model."
# The first three are the API's codes. The others, and the words below, are Copilot's.
_OBSTACLES = {
    "NoPermissions": (
        "Handrail was not allowed to use {model}.",
        "Resume and choose Allow when VS Code asks, or choose another model.",
    ),
    "NotFound": (
        "VS Code no longer offers {model}.",
        "Enable the extension that provides it and sign in there, then resume.",
    ),
    "Blocked": ("Requests to {model} are blocked, or its quota is used up{detail}.", _LATER),
    "ChatQuotaExceeded": ("The quota for {model} is used up{detail}.", _LATER),
    "ChatRateLimited": ("{model} has had too many requests{detail}.", _LATER),
}
_STOPS: dict[str, Stop] = {"Response too long": "length", "Response got filtered": "refusal"}
_OVERFLOW = re.compile(r"exceeds .{0,30}token limit|token count .{0,30}exceeds", re.IGNORECASE)
_SETTINGS = {"no_tools": 'tools = "text"', "no_images": "images = false"}


def conclude(failure: LmFailure, model: str, draft: Draft) -> None:
    """Raises, unless the error only tells why the reply stopped."""
    words = " ".join(failure.message.split())[:_LONGEST_DETAIL].rstrip(".")
    detail = f": {words}" if words else ""
    if failure.code in _OBSTACLES:
        obstacle, advice = _OBSTACLES[failure.code]
        raise OutageError(obstacle.format(model=model, detail=detail), advice)
    if words in _STOPS:
        draft.stop = _STOPS[words]
        return
    cause, meaning = f"{model} reported an error{detail}.", stream_error(words)
    if meaning.kind == "overflow" or _OVERFLOW.search(words):
        raise ContextOverflowError(cause, meaning.window)
    if setting := _SETTINGS.get(meaning.kind):
        raise ModelError(f'{cause} Set {setting} under [models."{model}"] in config.toml.')
    if draft.has_text:
        raise TryAgain(cause)
    # Nothing tells a passing fault from a lasting one, and each request may count against a quota.
    raise OutageError(cause, _LATER)
