"""One HTTP request through libcurl, which loads in a tenth of the time that aiohttp takes."""

import asyncio
import socket
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any
from urllib.parse import quote

import pycurl

from handrail import __version__
from handrail.models import curl_errors
from handrail.models.endpoint import Endpoint, Objection
from handrail.models.failures import MEGABYTE, Failure, too_large
from handrail.models.trust import authorities

_LARGEST_BODY = 256 * MEGABYTE
_CONNECT_SECONDS = 30
_IDLE_SECONDS = 120
_HEADERS = {
    "Content-Type": "application/json",
    "User-Agent": f"handrail/{__version__}",
    "Expect": "",
}
_pools: dict[asyncio.AbstractEventLoop, pycurl.AsyncCurlMulti] = {}


class Transfer:
    """It begins at once and follows no redirect. `close` has to follow."""

    def __init__(self, endpoint: Endpoint, method: str, path: str, body: bytes | None) -> None:
        self._endpoint, self._size, self._was_sent = endpoint, 0, False
        self._head: list[bytes] = []
        self._chunks: list[bytes] = []
        self._news = asyncio.Event()
        self._objection: str | None = None
        self._error: BaseException | None = None
        curl = _handle_for(endpoint, method, path, body)
        curl.setopt(pycurl.PREREQFUNCTION, self._about_to_send)
        curl.setopt(pycurl.HEADERFUNCTION, self._head.append)
        curl.setopt(pycurl.WRITEFUNCTION, self._take)
        if endpoint.objection_to:
            curl.setopt(pycurl.OPENSOCKETFUNCTION, partial(self._dial, endpoint.objection_to))
        self._work: asyncio.Future[pycurl.Curl] | None = self._start(curl)
        self._work.add_done_callback(self._end)

    async def wait_for_body(self) -> None:
        """Until more of it has come, or its end. Raises Failure."""
        if self._work and not self._chunks:
            self._news.clear()
            try:
                async with asyncio.timeout(self._endpoint.timeout):
                    await self._news.wait()
            except TimeoutError:
                raise self._billed(curl_errors.silence(self._endpoint)) from None
        if self._error and not self._chunks:
            raise self._billed(self._meaning_of(*self._error.args))

    async def read(self) -> bytes:
        """Empty at the end of the body."""
        await self.wait_for_body()
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)

    @property
    def status(self) -> int:
        """Known once the body has begun. Before the request was sent, that of a proxy."""
        lines = (line for line in reversed(self._head) if line.startswith(b"HTTP/"))
        return int(next(lines, b"none 0").split()[1][:3])

    @property
    def headers(self) -> dict[str, str]:
        """With names in lower case."""
        fields = (line.decode("latin-1").partition(":") for line in self._head)
        return {name.lower(): value.strip() for name, _, value in fields}

    def close(self) -> None:
        if self._work:
            self._work.cancel()

    def _start(self, curl: pycurl.Curl) -> asyncio.Future[pycurl.Curl]:
        loop = asyncio.get_running_loop()
        home = _home_of(loop)
        pool = _pools.get(home) or _pools.setdefault(home, pycurl.AsyncCurlMulti())
        self._pass_on: Callable[[bytes], object] | None = None
        if home is loop:
            return pool.add_handle(curl)
        self._pass_on = lambda chunk: loop.call_soon_threadsafe(self._add, chunk)
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(pool.perform(curl), home))

    def _about_to_send(self, *_: object) -> int:
        """libcurl would repeat a request whose connection closed, and both may be billed."""
        is_repeat, self._was_sent = self._was_sent, True
        self._head.clear()  # a proxy's
        return pycurl.PREREQFUNC_ABORT if is_repeat else pycurl.PREREQFUNC_OK

    def _dial(self, objection_to: Objection, _: int, place: Any) -> socket.socket | int:
        if objection := objection_to(place.addr[0]):
            self._objection = objection
            return pycurl.SOCKET_BAD
        return socket.socket(place.family, place.socktype, place.protocol)

    def _take(self, chunk: bytes) -> int:
        self._size += len(chunk)
        if self._size > _LARGEST_BODY:
            return 0  # this ends the transfer
        if chunk:
            (self._pass_on or self._add)(chunk)
        return len(chunk)

    def _add(self, chunk: bytes) -> None:
        self._chunks.append(chunk)
        self._news.set()

    def _end(self, work: asyncio.Future[pycurl.Curl]) -> None:
        self._work = self._pass_on = None  # they refer back to this, and would keep the request
        self._error = None if work.cancelled() else work.exception()
        self._news.set()

    def _meaning_of(self, code: int, detail: str) -> Failure:
        if self._size > _LARGEST_BODY:
            return too_large("a reply", _LARGEST_BODY)
        if self._was_sent:
            return curl_errors.after_sending(code, detail, has_answered=bool(self._head))
        if self._objection:
            return Failure("fatal", f"cannot be reached: {self._objection}")
        return curl_errors.before_sending(self._endpoint, code, detail, self.status)

    def _billed(self, failure: Failure) -> Failure:
        failure.is_unbilled = not self._was_sent
        return failure


async def close_connections() -> None:
    if pool := _pools.pop(asyncio.get_running_loop(), None):
        await pool.aclose()


def _handle_for(endpoint: Endpoint, method: str, path: str, body: bytes | None) -> pycurl.Curl:
    headers = _HEADERS | endpoint.headers
    options: dict[int, object] = {
        pycurl.URL: (endpoint.url + quote(path, "/?&=:%@+,")).encode(),
        pycurl.CUSTOMREQUEST: method,
        pycurl.HTTPHEADER: [f"{name}: {value}" for name, value in headers.items()],
        pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
        pycurl.ACCEPT_ENCODING: "gzip",
        pycurl.CONNECTTIMEOUT: _CONNECT_SECONDS,
        pycurl.MAXAGE_CONN: _IDLE_SECONDS,
        # Empty, they keep libcurl from reading this process's variables.
        pycurl.PROXY: (endpoint.proxy or "").encode(),
        pycurl.NOPROXY: "",
        # For a proxy that names no port. libcurl's own choice is 1080.
        pycurl.PROXYPORT: 443 if _is_https(endpoint.proxy) else 80,
    }
    if method != "GET":  # some proxies refuse a POST that states no length
        options[pycurl.POSTFIELDS] = body or b""
    if _is_https(endpoint.url) or _is_https(endpoint.proxy):
        certificates, folders = authorities(endpoint.ca_file, endpoint.ca_folder)
        options[pycurl.CAINFO_BLOB] = options[pycurl.PROXY_CAINFO_BLOB] = certificates or None
        options[pycurl.CAPATH] = options[pycurl.PROXY_CAPATH] = folders or None
        options[pycurl.CAINFO] = options[pycurl.PROXY_CAINFO] = None
    curl = pycurl.Curl()
    for option, value in options.items():
        curl.setopt(option, value)
    return curl


def _is_https(url: str | None) -> bool:
    return (url or "").lower().startswith("https:")


def _home_of(loop: asyncio.AbstractEventLoop) -> asyncio.AbstractEventLoop:
    """libcurl needs a loop that watches sockets. The one that runs commands on Windows does not."""
    return loop if isinstance(loop, asyncio.SelectorEventLoop) else _helper_loop()


@cache
def _helper_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.SelectorEventLoop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
