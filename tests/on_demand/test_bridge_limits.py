"""Goes past the limits of a window's end of the bridge, which runs in a capped Node for that."""

import http.client
import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from support.caps import cap
from support.limits import CPU_SECONDS, HUGE, MEGABYTES, MIB, Limit

pytestmark = pytest.mark.on_demand

EXTENSION = Path(__file__).parents[2] / "extension"
HOST = """
import { Jobs } from "./src/host/bridge/jobs";
import { answerer } from "./src/host/bridge/operations";
import { listen } from "./src/host/bridge/server";
listen("token", answerer({ jobs: new Jobs(console) })).port.then((port) => console.log(`${port}`));
"""
VSCODE = """
const names = "Uri Position Selection Range Location WorkspaceEdit TextEdit Diagnostic";
for (const name of [...names.split(" "), "MarkdownString"]) exports[name] = class {};
exports.workspace = { getConfiguration: () => new Map() };
"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    (folder / "node_modules").mkdir()
    (folder / "node_modules/vscode.js").write_text(VSCODE)
    options = ["--bundle", "--platform=node", "--external:vscode", f"--outfile={folder}/host.js"]
    esbuild = EXTENSION / "node_modules/.bin/esbuild"
    subprocess.run([esbuild, *options], input=HOST.encode(), cwd=EXTENSION, check=True)
    return folder / "host.js"


@pytest.fixture
def port(host):
    with subprocess.Popen(["node", host], stdout=subprocess.PIPE) as process:
        try:
            number = int(process.stdout.readline())
            cap(process.pid, MEGABYTES, CPU_SECONDS)
            yield number
        finally:
            process.kill()


def post(port, body, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as link:
        link.request("POST", "/rpc", body, {"Authorization": "Bearer token", **headers})
        said = link.getresponse().read().decode()
    assert len(said) < 5_000_000
    return said


def evaluating(code):
    def attempt(port, amount):
        request = {"version": 1, "id": "a", "op": "eval", "timeoutMs": 300_000}
        return post(port, json.dumps(request | {"code": code.replace("N", str(amount))}))

    return attempt


def declaring(port, size):
    return post(port, None, **{"Content-Length": size})


NESTED = "let a = 0; for (let n = 0; n < N; n++) a = [a]; return a"
LIMITS = {
    "request": Limit(2 * MIB, HUGE, "request-too-large", declaring),
    "levels": Limit(12, 10**6, "depth-limit", evaluating(NESTED)),
    "entries": Limit(10_000, 10**9, "size-limit", evaluating("Array(N)")),
    "string": Limit(10**6, 4 * 10**8, "truncated-string", evaluating("'a'.repeat(N)")),
    "characters": Limit(4, 10**4, "size-limit", evaluating("Array(N).fill('a'.repeat(1e6))")),
    "bytes": Limit(750_000, 4 * 10**8, '"truncated":true', evaluating("new Uint8Array(N)")),
    "jobs": Limit(
        200, HUGE, "too-many-jobs", evaluating("for (let n = 0; n < N; n++) bridge.jobs.create()")
    ),
}


@pytest.mark.parametrize("how_far", ["just", "far"])
@pytest.mark.parametrize("name", LIMITS)
def test_past_a_limit_the_window_says_so_and_goes_on(port, name, how_far):
    LIMITS[name].check(port, how_far)
    assert json.loads(evaluating("N + 1")(port, 1))["value"] == 2


def test_a_long_array_that_is_filled_is_cut_too(port):
    assert "size-limit" in evaluating("Array(N).fill(0)")(port, 2 * 10**7)
