"""Checks a web app in the user's browser. Each site that a call names is a plan of its own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta
from msgspec.structs import replace

from handrail.bridge.registry import Registry
from handrail.host.web.installed import find_browser
from handrail.protocol.effects import UseJob, UseService
from handrail.protocol.errors import HandrailError
from handrail.rpc.places import workspace_root
from handrail.tools.base import Arguments, Bench, Outcome, Permit, Plan, Tool, count
from handrail.tools.browsing.sites import visit
from handrail.tools.browsing.steps import Step
from handrail.tools.web import check_no_secret, site, web_address

if TYPE_CHECKING:
    from handrail.tools.browsing.session import Session

MAX_STEPS = 40


class Browse(Arguments, frozen=True):
    steps: Annotated[list[Step], Meta(min_length=1, max_length=MAX_STEPS)]
    timeout: Annotated[float, Meta(gt=0, le=120, description="Seconds for a step")] | None = None


def prepare(arguments: Browse, bench: Bench) -> Plan:
    steps = arguments.steps
    for step in steps:
        step.check()
        check_no_secret(step.url or "", bench.redactor)
        check_no_secret(step.text or "", bench.redactor)
    check_no_secret("".join(step.text or step.key or "" for step in steps), bench.redactor)
    urls = [url for step in steps if (url := step.address)]
    if any(Registry(bench.env).has_port(url.port) for url in urls):
        raise HandrailError("Not run: that port is the editor bridge's, which no page may use.")
    session = _session(bench)
    if steps[0].action != "goto":
        page = session.tabs.current
        if here := page and web_address(page.url.partition("?")[0], ("http", "https")):
            urls.insert(0, here)
        elif not any(step.action == "goto" for step in steps):
            raise HandrailError("Not run: no page is open. Begin with a goto step.")
    by_site = {site(url): url for url in urls}
    detail = "\n".join(map(str, steps))

    async def survey(permit: Permit) -> Plan:
        session.sites.verdict = permit.verdict
        visits = [
            visit(name, await session.sites.is_own(url.raw_host or "", url.port or 0), detail)
            for name, url in by_site.items()
        ]
        visits.sort(key=lambda effect: permit.verdict(effect) != "deny")  # then nobody is asked
        return _plan(visits, permit, arguments, session)

    return Plan(UseJob(), survey)


def _plan(
    visits: Sequence[UseService], earlier: Permit, arguments: Browse, session: "Session"
) -> Plan:
    effect, *others = visits

    async def execute(permit: Permit) -> Outcome | Plan:
        if permit.was_approved:
            session.sites.approved.add(effect.target)
        if others:
            return _plan(others, permit, arguments, session)
        return await session.play(arguments.steps, arguments.timeout)

    # Nothing runs until the last site is admitted, so only that one records an intent.
    is_preliminary = others and earlier.verdict(effect) != "deny"
    return Plan(replace(effect, changes=not is_preliminary), execute)


def _session(bench: Bench) -> "Session":
    if "browser" not in bench.held:
        workspace = [*bench.folders, workspace_root(bench.folders[0])]
        program = find_browser(bench.settings.browser.program, bench.outside_env, workspace)
        from handrail.tools.browsing.session import Session

        bench.held["browser"] = Session(bench, program)
    session: Session = bench.held["browser"]
    return session


def _title(arguments: Browse) -> str:
    first, *rest = arguments.steps
    opening = f"open {first.url}" if first.action == "goto" else str(first)
    return f"Browser: {opening}" + f", then {count(len(rest), 'step')}" * bool(rest)


TOOL = Tool(
    "browser",
    "other",
    "Check a web app in a headless browser that stays open during the task. First start the app "
    "with run (background, port); goto waits for it. Steps run in order until one fails; you get "
    "the accessibility snapshot, console errors and failed requests. Name an element by role and "
    "name, or ref, or selector. type replaces an element's text, or types at the focus. expect "
    "waits until an element has a state or contains text, the page shows text, or the URL is "
    "url (whole, or /path). Reload after edits. allow asks for another site that the page needs. "
    "close leaves a popup. Only the user sees a screenshot.",
    Browse,
    _title,
    prepare,
)
