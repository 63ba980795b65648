"""What the browser connector adds to a turn.

    python benchmarks/connector.py [--turns N]

The engine, the broker, Chromium and the pages are real, and the tab is hidden. The model answers at
once, so a turn is the time from one request to the next. The rows differ in what stands between:

- API: nothing.
- Gradio alone: its page, in a visible tab, with a script in it that sends again as soon as it can.
- Gradio through the connector: both. What the connector adds is this, less the other two.
"""

import argparse
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.chat_pages.browser import connector_browser
from support.chat_pages.gradio_site import fenced_call, gradio_site
from support.project import MODEL
from support.scripted_model import ScriptedModel, call

SEND_AT_ONCE = """async (turns) => {
    const find = (selector) => document.querySelector(selector);
    const until = (holds) => new Promise(function check(resolve) {
        holds() ? resolve() : setTimeout(check, 1, resolve);
    });
    for (let turn = 0; turn <= turns; turn++) {
        await until(() => document.querySelectorAll("[data-testid=bot]").length === turn
            && find("textarea:enabled") && find(".submit-button") && !find(".stop-button"));
        find("textarea").value = "Go on.";
        find("textarea").dispatchEvent(new Event("input", { bubbles: true }));
        await new Promise((resolve) => setTimeout(resolve));
        find(".submit-button").click();
    }
}"""


def measure(model, replies, drive):
    """Milliseconds to the first request, and from each to the next."""
    times, before = [time.perf_counter()], len(model.requests)
    steps = [lambda _, reply=reply: times.append(time.perf_counter()) or reply for reply in replies]
    drive(steps)
    model.wait_for_requests(before + len(steps))
    first, *rest = (1000 * (end - start) for start, end in pairwise(times))
    return first, rest


def main(turns):
    model = ScriptedModel()
    paths = [f"{number}.txt" for number in range(turns)]
    native = [*(call("read_file", path=path) for path in paths), "Done."]
    fenced = [*(fenced_call("read_file", path=path) for path in paths), "Done."]
    with (
        tempfile.TemporaryDirectory() as folder,
        gradio_site(model, folder) as gradio,
        connector_browser(Path(folder).resolve(), model) as (project, browser),
    ):

        def task(*options):
            def drive(steps):
                if (result := project.run(*steps, options=options))["status"] != "done":
                    sys.exit(f"The task did not finish: {result}")

            return drive

        def page_alone(steps):
            model.play(*steps)
            with browser.user() as user:
                user.open(gradio).evaluate(SEND_AT_ONCE, turns)
                model.wait_for_requests(len(model.requests) + len(model.steps))

        for path in paths:
            project.write(path, f"This is {path}.\n" * 50)
        with browser.user() as user:
            user.pair(project, "Gradio chat", gradio)
        rows = {
            "API": measure(model, native, task("--model", MODEL, "--base-url", model.url)),
            "Gradio alone": measure(model, fenced, page_alone),
            "Gradio through the connector": measure(model, fenced, task()),
        }

    print(f"{'ms':30}{'to first':>10}{'median':>8}{'worst':>8}")
    for name, (first, rest) in rows.items():
        print(f"{name:30}{first:10.0f}{statistics.median(rest):8.0f}{max(rest):8.0f}")
    api, page, both = (statistics.median(rest) for _, rest in rows.values())
    print(
        f"The connector adds {both - page - api:.0f} ms to a turn; with the page, {both - api:.0f}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=15)
    main(parser.parse_args().turns)
