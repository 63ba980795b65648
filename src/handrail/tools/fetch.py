"""Reads a public page. Each site on the way, redirects included, is a plan of its own."""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urljoin

from msgspec import Meta
from yarl import URL

from handrail.host.web.download import Reply, Route, download
from handrail.host.web.markdown import readable
from handrail.models.addresses import proxy_for
from handrail.models.endpoint import named_authorities
from handrail.models.trust import tls_context
from handrail.policy import addresses
from handrail.protocol.effects import UseChat, UseService
from handrail.protocol.errors import HandrailError
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool
from handrail.tools.web import check_no_secret, cleaned, site, untrusted, web_address

MAX_SECONDS = 30.0  # for all of one fetch, less the time that the user takes to answer
MAX_REDIRECTS = 5
PAGE_CHARACTERS = 20_000
_KEPT_DOCUMENTS = 4
_ERROR_CHARACTERS = 1000


class Fetch(Arguments, frozen=True):
    url: str
    page: Annotated[int, Meta(ge=1)] | None = None


def prepare(arguments: Fetch, bench: Bench) -> Plan:
    url = web_address(arguments.url, ("https",))
    if url is None:
        raise HandrailError(
            "Give an https:// address of up to 4,000 characters, with no user name or password."
        )
    check_no_secret(arguments.url, bench.redactor)
    url = url.with_fragment(None)
    fetching = _Fetching(bench, url, arguments.page or 1, bench.held.setdefault("fetch", {}))
    if fetching.page > 1 and url in fetching.documents:
        return Plan(UseChat(), fetching.turn_page)
    return fetching.plan(url, f"Fetch a page from {site(url)}")


@dataclass
class _Fetching:
    bench: Bench
    asked: URL
    page: int
    documents: dict[URL, list[str]]  # the pages of what this task fetched last
    redirects: int = 0
    seconds: float = 0.0

    def plan(self, url: URL, title: str) -> Plan:
        async def execute(_: Permit) -> Outcome | Plan:
            began = time.monotonic()
            try:
                async with asyncio.timeout(MAX_SECONDS - self.seconds):
                    return await self._follow(url)
            except TimeoutError:
                late = f"The page took longer than {MAX_SECONDS:g} s. Try again later."
                raise HandrailError(late) from None
            finally:
                self.seconds += time.monotonic() - began

        return Plan(UseService("fetch", site(url), title, str(url), changes=False), execute)

    async def turn_page(self, _: Permit) -> Outcome:
        return self._shown()

    async def _follow(self, url: URL) -> Outcome | Plan:
        env = self.bench.env
        tls = tls_context(*named_authorities(env))
        route = Route(addresses.is_public, tls, proxy_for(str(url), None, env))
        reply = await download(url, route)
        if reply.location is None:
            return await self._read(url, reply)
        self.redirects += 1
        if self.redirects > MAX_REDIRECTS:
            raise HandrailError(f"The page redirects more than {MAX_REDIRECTS} times. Try another.")
        target = _redirected(url, reply.location)
        if site(target) == site(url):
            return await self._follow(target)
        return self.plan(target, f"Follow a redirect from {site(url)} to {site(target)}")

    async def _read(self, url: URL, reply: Reply) -> Outcome:
        text = await readable(reply.body, reply.media_type, reply.charset, str(url))
        text = text.strip() or "(no text; if scripts draw the page, use the browser tool)"
        text = await asyncio.to_thread(cleaned, f"URL: {url}\n\n{text}", self.bench.redactor)
        if reply.status >= 300:
            said = f"The server answered {reply.status}.\n{untrusted(text[:_ERROR_CHARACTERS])}"
            return Outcome(said, f"HTTP {reply.status}", failed=True)
        self.documents.pop(self.asked, None)
        self.documents[self.asked] = _pages(text)
        for old in list(self.documents)[:-_KEPT_DOCUMENTS]:
            del self.documents[old]
        return self._shown()

    def _shown(self) -> Outcome:
        pages = self.documents[self.asked]
        if self.page > len(pages):
            raise HandrailError(f"There is no such page. Ask for one from 1 to {len(pages)}.")
        text, extent = pages[self.page - 1], f"page {self.page} of {len(pages)}"
        more = f"\n[{extent}; continue with page={self.page + 1}]" * (self.page < len(pages))
        return Outcome(untrusted(text) + more, extent)


def _redirected(url: URL, location: str) -> URL:
    try:
        target = web_address(urljoin(str(url), location), ("https",))
    except ValueError:
        target = None
    if target is None:
        raise HandrailError("The page redirects to what is not a plain https:// address.")
    return target


def _pages(text: str) -> list[str]:
    pages, start = [], 0
    while len(text) - start > PAGE_CHARACTERS:
        limit = start + PAGE_CHARACTERS
        end = text.rfind("\n", start + PAGE_CHARACTERS // 2, limit) + 1 or limit
        pages.append(text[start:end].removesuffix("\n"))
        start = end
    return [*pages, text[start:]]


TOOL = Tool(
    "fetch",
    "other",
    "Read a public https:// page as Markdown, or a text file. No scripts run. A long one comes in "
    "pages.",
    Fetch,
    lambda arguments: f"Fetch {arguments.url}",
    prepare,
)
