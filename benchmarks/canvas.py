"""How smooth the portal's canvas stays with 200 nodes: .venv/bin/python benchmarks/canvas.py

It needs chromium, as the end-to-end tests do, and fails if a target is missed. Chromium draws
without a GPU here. Frames are timed by the page, and the main thread's tasks by a trace; on a busy
machine a task also lasts while it waits for a core, so its CPU time is given too.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from playwright.sync_api import Browser
from support.canvas import Canvas
from support.chromium import chromium
from support.portal import Portal
from support.team import Team
from support.workflows import END, START, Flow, graph, node, text

from handrail.server.portal.built import portal_files

LANES, LENGTH, ROUNDS, MOVES = 18, 11, 3, 60
OPEN_TARGET_MS, FRAME_TARGET_MS, TASK_TARGET_MS = 1000, 34, 50  # frames: 95 in 100, at 30 a second
IDLE_CPU_MS = 30  # in half a second
OPENED = """() => new Promise((resolve) => {
    const look = () => document.querySelector(".react-flow__edge")
        ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
    look();
})"""
NOTE_FRAMES = """() => {
    const times = (window.frameTimes = []);
    const note = (time) => frameTimes === times && times.push(time) && requestAnimationFrame(note);
    requestAnimationFrame(note);
}"""
RUN_ENDED = """() => new Promise((resolve) => new MutationObserver(() => {
    if (document.querySelector(".outcome .badge.good")) resolve();
}).observe(document.body, {subtree: true, childList: true, attributes: true}))"""


def large_graph() -> dict:
    """Lanes of templates and models, side by side between the trigger and the output."""
    lanes = [[f"n{lane}_{step}" for step in range(LENGTH)] for lane in range(LANES)]
    prompt = "Answer in a few plain words. " * 20 + "{{ user_prompt }}"
    nodes = [
        node(id, "llm_call", prompt=prompt) if step % 2 else text(id, prompt)
        for lane in lanes
        for step, id in enumerate(lane)
    ]
    return graph([START, *nodes, END], *(f"start {' '.join(lane)} end" for lane in lanes))


def browser_cpu(browser: Browser) -> float:
    """In milliseconds, of all its processes: painting is included."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return sum(process["cpuTime"] for process in processes) * 1000


def settle(browser: Browser) -> None:
    """A new window loads Chromium's own pages, such as the address bar's, on the same cores."""
    used = 0.0
    while (now := browser_cpu(browser)) - used > IDLE_CPU_MS:
        used = now
        time.sleep(0.5)


def measure(canvas: Canvas, name: str, action: Callable[[], object]) -> bool:
    page, browser = canvas.page, canvas.page.context.browser
    browser.start_tracing(categories=["disabled-by-default-devtools.timeline"])
    page.evaluate(NOTE_FRAMES)
    cpu = browser_cpu(browser)
    action()
    cpu = browser_cpu(browser) - cpu
    times = page.evaluate("() => { const all = frameTimes; frameTimes = null; return all; }")
    events = json.loads(browser.stop_tracing())["traceEvents"]
    names = [event for event in events if event["name"] == "thread_name"]
    main = {(e["pid"], e["tid"]) for e in names if e["args"]["name"] == "CrRendererMain"}
    tasks = [e for e in events if e["name"] == "RunTask" and (e["pid"], e["tid"]) in main]
    frames = [later - earlier for earlier, later in pairwise(times)]
    slow = statistics.quantiles(frames, n=20, method="inclusive")[-1]
    longest, working = (max(task.get(key, 0) for task in tasks) / 1000 for key in ("dur", "tdur"))
    print(
        f"{name}: frames median {statistics.median(frames):.1f} ms, 95% within {slow:.1f} ms, "
        f"longest task {longest:.0f} ms ({working:.0f} ms of CPU), {cpu:.0f} ms of CPU in all"
    )
    return slow < FRAME_TARGET_MS and longest < TASK_TARGET_MS


def scenes(canvas: Canvas) -> Iterator[bool]:
    page, mouse = canvas.page, canvas.page.mouse
    surface = page.locator(".surface").bounding_box()

    def drag(x: float, y: float) -> None:
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + 90, y + 60, steps=MOVES // 2)
        mouse.move(x, y, steps=MOVES // 2)
        mouse.up()

    def zoom() -> None:
        mouse.move(surface["x"] + surface["width"] / 2, surface["y"] + surface["height"] / 2)
        for move in range(MOVES):
            mouse.wheel(0, -20 if move < MOVES // 2 else 20)

    def middle(name: str) -> tuple[float, float]:
        box = canvas.node(name).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def between(upper: str, lower: str) -> tuple[float, float]:
        return middle(upper)[0], (middle(upper)[1] + middle(lower)[1]) / 2

    def drag_node(name: str) -> Callable[[], None]:
        canvas.node(name).click()
        return partial(drag, *middle(name))

    def run() -> None:
        page.keyboard.press("Enter")
        page.evaluate(RUN_ENDED)

    yield measure(canvas, "pan", partial(drag, surface["x"] + 20, surface["y"] + 20))
    yield measure(canvas, "zoom", zoom)
    for _ in range(4):
        canvas.portal.press("Zoom in")
    yield measure(canvas, "pan, closer", partial(drag, *between("n9_5", "n10_5")))
    yield measure(canvas, "drag a node, closer", drag_node("n9_5"))
    canvas.portal.press("Show all")
    yield measure(canvas, "drag a node", drag_node("n9_5"))
    yield measure(canvas, f"drag a node with {LANES} edges", drag_node("start"))
    canvas.node("n9_4").click()
    canvas.field("Template").focus()
    yield measure(canvas, "type", lambda: page.keyboard.type("A few words. " * 5, delay=15))
    canvas.node("n9_4").press("Escape")
    canvas.portal.press("Test run")
    canvas.portal.fill({"Message": "Hello"}, canvas.drawer)
    canvas.portal.button("Run").focus()
    began = time.monotonic()
    yield measure(canvas, "live run", run)
    print(f"the run took {time.monotonic() - began:.1f} s")
    assert page.locator(".node.success").count() == canvas.nodes.count() == LANES * LENGTH + 2


def main(folder: Path) -> bool:
    portal_files()
    with Team(folder) as team, chromium() as browser:
        org = team.organization()
        address = Flow(org, large_graph()).api.removeprefix("/api")
        times = []
        for _ in range(ROUNDS):
            for context in browser.contexts:
                context.close()
            portal = Portal(browser, team.url).become(org.owner)
            settle(browser)
            cpu = browser_cpu(browser)
            times.append(portal.open(address).page.evaluate(OPENED))
            cpu = browser_cpu(browser) - cpu
        median = statistics.median(times)
        print(f"open, with nothing cached: median {median:.0f} ms, {cpu:.0f} ms of CPU in all")
        are_smooth = list(scenes(Canvas(portal)))
        assert portal.faults == []
    return median < OPEN_TARGET_MS and all(are_smooth)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        sys.exit(0 if main(Path(scratch).resolve()) else "A target was missed.")
