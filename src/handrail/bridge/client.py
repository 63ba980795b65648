"""Sends requests to their targets, and keeps connections for the next. Failures are envelopes."""

from __future__ import annotations

from collections.abc import Mapping

from handrail.bridge import choosing
from handrail.bridge.errors import BridgeError, GoneError
from handrail.bridge.link import Link, encode, patience_for
from handrail.bridge.registry import Registry, Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.bridge.registry import Json


class Client:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._registry = Registry(env)
        self._chosen: dict[str, str] = {}  # a window's id by target
        self._links: dict[str, Link] = {}  # by window, since targets can be as many as files

    def send(self, request: Json, target: object = "current") -> Json:
        link = None
        try:
            body, seconds = encode(request), patience_for(request)
            if target == "all":
                return self._send_to_all(request["id"], body, seconds)
            link = self._link_to(target, seconds)
            return link.call(body, seconds)
        except BridgeError as error:
            return error.envelope(request["id"], link.window.id if link else None)

    def _link_to(self, target: object, seconds: float) -> Link:
        if link := self._kept(self._chosen.get(repr(target), "")):
            return link
        rule = choosing.rule_for(target, self._registry, seconds)
        link = choosing.connect(self._registry, rule, seconds)
        if older := self._links.get(link.window.id):
            older.close()
        self._chosen[repr(target)], self._links[link.window.id] = link.window.id, link
        return link

    def _kept(self, window_id: str) -> Link | None:
        if (link := self._links.get(window_id)) and not link.is_open:
            self._links.pop(window_id).close()
            return None
        return link

    def _send_to_all(self, id: object, body: bytes, seconds: float) -> Json:
        from concurrent.futures import ThreadPoolExecutor

        def ask(window: Window) -> Json | None:
            try:
                link = self._kept(window.id) or Link(window, seconds)
                self._links[window.id] = link
                return link.call(body, seconds)
            except GoneError:
                return None
            except BridgeError as error:
                return error.envelope(id, window.id)

        windows = self._registry.windows()
        with ThreadPoolExecutor(len(windows) or 1) as pool:
            try:
                replies = list(filter(None, pool.map(ask, windows)))
            except KeyboardInterrupt:  # leaving the pool waits for its threads
                for link in list(self._links.values()):
                    link.interrupt()
                raise
        if not replies:
            raise choosing.no_window()
        return {"id": id, "ok": all(reply["ok"] for reply in replies), "value": replies}
