"""One task's browser: plays the steps of a call, and reports on them."""

import asyncio
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Error, Page
from yarl import URL

from handrail.bridge.registry import Registry
from handrail.host.web.chromium import Chromium
from handrail.host.web.tabs import Tabs
from handrail.policy.addresses import is_localhost
from handrail.tools.base import Bench, Outcome
from handrail.tools.browsing.actions import act, element, verify
from handrail.tools.browsing.report import Observed, outcome_of
from handrail.tools.browsing.sites import Sites
from handrail.tools.browsing.steps import Step
from handrail.tools.web import site

STEP_SECONDS = 5.0
LOAD_SECONDS = 30.0  # for a server to come up, and for a page to load
_HUNG_SECONDS = 10.0  # past a step's own limit
_RETRY_SECONDS = 0.2
_NOT_UP_YET = (
    *("ERR_SOCKS_CONNECTION_FAILED", "ERR_EMPTY_RESPONSE", "ERR_CONNECTION_RESET"),
    *("ERR_CONNECTION_CLOSED", "ERR_SOCKET_NOT_CONNECTED", "chrome-error://"),
)
_HUNG = "The page hung or crashed, so the browser was closed. Begin again with goto."


@dataclass
class Session:
    bench: Bench
    program: str
    sites: Sites = field(init=False)
    tabs: Tabs = field(init=False)

    def __post_init__(self) -> None:
        bench = self.bench
        self.sites = Sites(bench.jobs, bench.chat, Registry(bench.env))
        browser = Chromium(self.program, bench.outside_env, self.sites.dial)
        self.tabs = Tabs(browser, self.sites.note_request)
        self._edited = bench.activity.watch()  # since the page was loaded
        bench.closing.callback(bench.activity.unwatch, self._edited)
        bench.closing.push_async_callback(browser.close)

    async def play(self, steps: Sequence[Step], timeout: float | None) -> Outcome:
        seen, load = Observed(), timeout or LOAD_SECONDS
        try:
            await self.tabs.page()  # starting the browser counts against no step's time
            for step in steps:
                seconds = load if step.action in ("goto", "reload") else timeout or STEP_SECONDS
                async with asyncio.timeout(3 * seconds + _HUNG_SECONDS):
                    if not await self._attempt(step, seconds, seen):
                        break
            if self.tabs.current:
                await self.tabs.page()  # the last step may have opened a popup
            async with asyncio.timeout(_HUNG_SECONDS):
                await self._look(seen, bool(seen.failure) or steps[-1].action != "snapshot")
        except (TimeoutError, Error):
            seen.trouble = _HUNG
            await self.tabs.reset()
        seen.notes, seen.blocked = self.tabs.take_notes(), list(self.sites.blocked)
        self.sites.blocked.clear()
        return outcome_of(steps, seen, self.bench.redactor)

    async def _attempt(self, step: Step, seconds: float, seen: Observed) -> bool:
        page = await self.tabs.page()
        page.set_default_timeout(1000 * seconds)
        if step.action in ("goto", "reload"):
            self._edited.clear()
        if step.address:
            self.sites.note_request(str(step.address))
        try:
            match step.action:
                case "goto":
                    await self._go(page, step.address or URL(), seconds, seen)
                case "expect":
                    seen.missed |= self._edited
                    seen.unsaved.update(self.bench.editors.unsaved_paths())
                    await verify(page, step, 1000 * seconds)
                case "snapshot":
                    seen.snapshots.append(await element(page, step).aria_snapshot(mode="ai"))
                case "screenshot":
                    await self._photograph(page, seen)
                case _:
                    await act(page, step)
        except (Error, AssertionError) as error:
            seen.failure = str(error)
            if step.action == "expect":
                with suppress(Error):
                    await self._photograph(page, seen)
            return False
        seen.done += 1
        return True

    async def _go(self, page: Page, url: URL, seconds: float, seen: Observed) -> None:
        """Waits for the port: a sandboxed job's is open before its server is, so ask for a page."""
        deadline, known = time.monotonic() + seconds, {site(url), *self.sites.blocked}
        while True:
            try:
                await page.goto(str(url))
                return
            except Error as error:
                is_down = any(sign in error.message for sign in _NOT_UP_YET)
                was_led_away = self.sites.blocked.keys() - known
                if was_led_away or not is_down or not is_localhost(url.raw_host or ""):
                    raise
                if not self.sites.running_jobs() or time.monotonic() > deadline:
                    seen.trouble = (
                        f"No server of yours answers at port {url.port}. Start it with run, "
                        "giving background and port, and read the job's output."
                    )
                    raise
            await asyncio.sleep(_RETRY_SECONDS)
            self.tabs.take_notes()

    async def _photograph(self, page: Page, seen: Observed) -> None:
        name = f"{self.bench.chat}-{os.urandom(3).hex()}.png"
        seen.screenshots[name] = await page.screenshot(timeout=1000 * _HUNG_SECONDS)

    async def _look(self, seen: Observed, wants_snapshot: bool) -> None:
        for _ in range(3):  # the last step may have begun a navigation
            if not (page := self.tabs.current):
                return
            with suppress(Error):
                seen.title, seen.url = await page.title(), page.url
                if wants_snapshot:
                    seen.snapshots.append(await page.aria_snapshot(mode="ai", timeout=0))
                return
        raise TimeoutError
