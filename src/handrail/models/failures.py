"""What a provider's error means for the request: wait, change something, or stop."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

import msgspec

from handrail.models.endpoint import Endpoint
from handrail.models.port import ContextOverflowError, ModelError, ModelKeyError, UnavailableError

Kind = Literal[
    "transient",
    "rate_limit",
    "bad_reply",  # another sample may be good
    "stale_connection",
    "not_running",
    "overflow",
    "quota",
    "key",
    "missing",
    "no_tools",
    "no_images",
    "bad_image",
    "no_summaries",
    "stale_reasoning",
    "refused",  # by the team server, whose words are the whole message
    "fatal",
]

MEGABYTE = 1 << 20
RETRIED: tuple[Kind, ...] = ("transient", "rate_limit", "bad_reply", "stale_connection")
_LONGEST_DETAIL = 600
_GATEWAY_TIMEOUTS = (504, 524)  # the model behind the gateway may have done the work

# Status codes say too little (llama-server answers 500 to much of this), so the words come first.
_KINDS_BY_WORDS: Mapping[Kind, str] = {
    "quota": r"insufficient_quota|credit balance|insufficient (credits|balance)|billing_error"
    r"|reached your specified .{0,20}usage limits|quotaid.{0,60}perday",
    "overflow": r"context_length_exceeded|exceed_context_size|request_too_large|prompt is too long"
    r"|maximum (context|prompt) length|(exceeds?|longer than|greater than) .{0,30}context"
    r"|input token count.{0,30}exceeds|reduce the length of the messages",
    "key": r"api[ _]key[ _](not valid|invalid|expired)|invalid_api_key|authentication_error",
    "no_tools": r"does not support tools|support tool use|tools param requires --jinja"
    r"|tool choice requires --enable-auto-tool-choice|function calling is not enabled",
    "no_images": r"image input is not supported|(not|that) support (image|vision)"
    r"|image_url is only supported|not a multimodal model|unknown variant .image_url",
    "bad_image": r"(not|unable to|failed to) (process|load|decode) (input )?image|invalid[ _]image"
    r"|image_parse_error|unsupported image|image.{0,60}(exceeds?|does not match|is not valid)",
    "no_summaries": r"verified to generate reasoning summaries",
    "stale_reasoning": r"invalid .?signature.? in .?thinking|thinking.{0,80}(cannot be modified"
    r"|bound to)|invalid_encrypted_content|(corrupted|invalid) thought.signature"
    r"|thought.signature is not valid|without its required (following|'reasoning') item",
    "bad_reply": r"tool_use_failed",
}
_KINDS_BY_STATUS: Mapping[int, Kind] = {
    401: "key",
    402: "quota",
    403: "key",
    404: "missing",
    408: "transient",
    409: "transient",
    413: "overflow",
    429: "rate_limit",
    501: "fatal",
}
_WINDOW = (
    r'"n_ctx": ?(\d+)|maximum context length is (\d+)|> (\d+) maximum|tokens allowed \((\d+)\)'
)


class Failure(Exception):
    """One attempt failed. `cause` completes a sentence that starts with the provider's name."""

    def __init__(
        self, kind: Kind, cause: str, wait: float | None = None, window: int | None = None
    ) -> None:
        super().__init__(cause)
        self.kind, self.cause, self.wait, self.window = kind, cause, wait, window
        self.is_unbilled = False  # it is certain that the model did no work

    def sentence(self, endpoint: Endpoint) -> str:
        # Mask before cutting, or half a key could be left.
        cause = " ".join(endpoint.masked(self.cause).split())[:_LONGEST_DETAIL]
        return cause if self.kind == "refused" else f"{endpoint.label} {cause.rstrip('.')}."

    def final(self, endpoint: Endpoint, advice: str | None = None) -> ModelError:
        cause, advice = self.sentence(endpoint), advice or self._advice(endpoint)
        if self.kind in (*RETRIED, "not_running"):
            return UnavailableError(cause, advice)
        message = f"{cause} {advice}".rstrip()
        if self.kind == "overflow":
            return ContextOverflowError(message, self.window)
        if self.kind == "key" and "key" not in (endpoint.advice or {}):  # a team's is an admin's
            return ModelKeyError(message)
        return ModelError(message)

    def _advice(self, endpoint: Endpoint) -> str:
        variable = next(iter(endpoint.provider.key_variables), "")
        advice: Mapping[Kind, str] = {
            **dict.fromkeys(RETRIED, "Try again later, or choose another model."),
            "overflow": "The chat is too long for the model: start a new one, or choose a model "
            "with a larger window.",
            "quota": "The account's quota or credit is used up: add more, or choose another model.",
            "key": f"Check the key in {variable}, or store another with `handrail setup`.",
            "missing": "Check the model's name with `handrail models`, and the address.",
            "no_tools": 'Set tools = "text" for this model in config.toml.',
            "no_images": "Set images = false for this model in config.toml.",
            **(endpoint.advice or {}),
        }
        return advice.get(self.kind, "")


def too_large(what: str, limit: int) -> Failure:
    cause = f"sent {what} over the limit of {limit // MEGABYTE} MB. Check the server"
    return Failure("fatal", cause)


def refusal(status: int, body: bytes, headers: Mapping[str, str]) -> Failure:
    """The meaning of an HTTP status of failure. The names of `headers` are in lower case."""
    failure = _refusal(status, body, headers)
    failure.is_unbilled = status not in _GATEWAY_TIMEOUTS and failure.kind != "bad_reply"
    return failure


def _refusal(status: int, body: bytes, headers: Mapping[str, str]) -> Failure:
    if 300 <= status < 400:
        target = re.sub(r"//[^/]*@", "//", headers.get("location", "")).partition("?")[0]
        advice = "Redirects are not followed, so that keys stay put: set the address to it"
        return Failure("fatal", f"redirects to {target or 'another address'}. {advice}")
    text = body.decode(errors="replace")
    try:
        detail = _detail(msgspec.json.decode(text))
    except msgspec.DecodeError:
        detail = re.sub(r"<[^<>]*>", " ", text).strip()
    cause = f"answered {status}: {detail}" if detail else f"answered {status}"
    return _classified(status, text, cause, _asked_wait(headers))


def stream_error(error: Any) -> Failure:
    """The meaning of an error that came inside a stream, after status 200."""
    fields = error if isinstance(error, dict) else {}
    codes = (fields.get("status_code"), fields.get("code"))
    assumed = 400 if fields.get("type") == "invalid_request_error" else 500
    status = next((code for code in codes if isinstance(code, int) and code >= 400), assumed)
    text = msgspec.json.encode(error).decode()
    return _classified(status, text, f"reported an error: {_detail(error)}", None)


def _classified(status: int, text: str, cause: str, wait: float | None) -> Failure:
    lowered = text.lower()
    by_status = _KINDS_BY_STATUS.get(status, "transient" if status >= 500 else "fatal")
    by_words = (kind for kind, words in _KINDS_BY_WORDS.items() if re.search(words, lowered))
    if wait is None and (delay := re.search(r'"retrydelay": ?"(\d+(\.\d+)?)s"', lowered)):
        wait = float(delay[1])
    stated = re.search(_WINDOW, lowered)
    window = int(stated[stated.lastindex or 0]) if stated else None
    return Failure(next(by_words, by_status), cause, wait, window)


def _detail(error: Any) -> str:
    if isinstance(error, list) and error:
        return _detail(error[0])
    if not isinstance(error, dict):
        return str(error)
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):  # OpenRouter's upstream cause
        return f"{error.get('message')}: {metadata['raw']}"
    inner = error.get("error") or error.get("message") or error.get("detail")
    return _detail(inner) if inner else msgspec.json.encode(error).decode()


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        date = headers["retry-after"]
        from email.utils import parsedate_to_datetime

        return max(0.0, parsedate_to_datetime(date).timestamp() - time.time())
    return None
