"""What is checked of every request before a route sees it, and added to every response."""

from collections.abc import Mapping
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from yarl import URL

from handrail.server.access import SAFE_METHODS
from handrail.server.errors import Refusal
from handrail.server.options import PREFIX, Options

MAX_BODY = 1_000_000
_PROBES = ("/healthz", "/metrics")  # asked for under whatever name the network gives a node
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; font-src 'self'; connect-src 'self'; manifest-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guards:
    def __init__(self, app: ASGIApp, options: Options, body_limits: Mapping[str, int]) -> None:
        self._app, self._public = app, URL(options.public_url)
        self._limits = [(compile_path(path)[0], most) for path, most in body_limits.items()]
        self._headers = dict(_HEADERS)
        if options.is_https:
            self._headers["Strict-Transport-Security"] = "max-age=31536000"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        most = next((n for path, n in self._limits if path.match(scope["path"])), MAX_BODY)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise HTTPException(413, _too_large(most))  # the one kind that FastAPI lets pass
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope, most)
        await (refusal.response() if refusal else self._app)(scope, counted, with_headers)

    def _refusal(self, scope: Scope, most: int) -> Refusal | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if scope["path"] not in _PROBES and not self._is_ours(host):
            return Refusal(
                421, f"This server answers at {self._public}. Go there, or set {PREFIX}PUBLIC_URL."
            )
        ours = (None, str(self._public), f"{self._public.scheme}://{host}")
        if scope.get("method") not in SAFE_METHODS and headers.get("origin") not in ours:
            return Refusal(403, f"Another site sent this request. Use {self._public}.", "origin")
        if int(headers.get("content-length", 0)) > most:
            return Refusal(413, _too_large(most))
        return None

    def _is_ours(self, host: str) -> bool:
        """Any other name could be a stranger's, pointed at this machine. An address cannot."""
        try:
            name = URL(f"//{host}").raw_host or ""
            return name in (self._public.raw_host, "localhost") or bool(ip_address(name))
        except ValueError:
            return False


def _too_large(most: int) -> str:
    return f"The request is over the limit of {most:,} bytes. Send less."
