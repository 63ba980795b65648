"""What the browser and fetch tools cost, between one request to the model and the next.

    python benchmarks/web.py [--runs N]

The engine and the browser are real. The model and the web are servers on loopback.
"""

import argparse
import ssl
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import trustme

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.project import Project
from support.scripted_model import ScriptedModel, call
from support.web import FAKE_INTERNET, PUBLIC, Site, browse, step

APP = "<button onclick='this.nextSibling.textContent++'>Add</button><output>0</output>"
SECTION = "<h2>Part</h2><p>Words, and <a href=/x>a link</a>.</p><pre><code>a = 1</code></pre>"
ROW = "<li><a href=/x>An entry</a></li>"
SIZES = [(100, 300), (1000, 3000)]  # rows of the app, and kB of the article


def calls(app, docs):
    goto, click = step("goto", url=app), step("click", role="button", name="Add")
    return {
        "browser: start and open": browse(goto),
        "browser: open again": browse(goto),
        "browser: click and assert": browse(click, step("expect", role="status", text="1")),
        "browser: screenshot": browse(step("screenshot")),
        "fetch: the article": call("fetch", url=docs),
        "fetch: its next page": call("fetch", url=docs, page=2),
    }


def one_task(project, named):
    """Seconds for each call, and for ending the task."""
    times = []

    def timed(reply):
        return lambda _: times.append(time.perf_counter()) or reply

    project.run(*map(timed, [*named.values(), "Done."]))
    times.append(time.perf_counter())
    for said in project.model.results:
        if not said.startswith(("The step passed", "All ", "Web content")):
            sys.exit(f"A call failed: {said}")
    spans = (end - start for start, end in pairwise(times))
    return dict(zip([*named, "end of the task"], spans, strict=True))


def measure(runs, rows, kilobytes):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("docs.test").configure_cert(tls)
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Site() as app, Site(PUBLIC, tls) as docs:
        app.pages["/"] = APP + ROW * rows
        docs.pages["/"] = SECTION * (kilobytes * 1000 // len(SECTION))
        project = Project(Path(folder).resolve(), ScriptedModel())
        authority.cert_pem.write_to_path(pem := f"{folder}/authority.pem")
        project.env |= {"PYTHONPATH": FAKE_INTERNET, "SSL_CERT_FILE": pem}
        named = calls(app.url, f"https://docs.test:{docs.port}")
        try:
            for _ in range(runs):
                for name, seconds in one_task(project, named).items():
                    figures[name].append(1000 * seconds)
        finally:
            project.close()
    print(f"An app of {rows:,} rows, and an article of {kilobytes:,} kB")
    print(f"{'ms':28}{'first':>8}{'best':>8}{'median':>8}")
    for name, row in figures.items():
        print(f"{name:28}{row[0]:8.0f}{min(row):8.0f}{statistics.median(row):8.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    for size in SIZES:
        measure(parser.parse_args().runs, *size)
