"""Has an editor, a browser or a team server send a capped engine more than it takes."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from connector.conftest import Broker
from support.caps import cap
from support.editor_bridge import StandIn
from support.limits import CPU_SECONDS, KIB, MEGABYTES, MIB, Limit, check_engine, shown, told
from support.pictures import png
from support.puppet_server import FINISHED, PuppetServer
from support.scripted_model import call
from support.stand_in_window import StandInWindow, called, editor_model, said

pytestmark = pytest.mark.on_demand


def in_a_window(code=lambda _: "1", value=lambda _: 1):
    def attempt(project, amount):
        with closing(StandIn(project.env, project.root)) as window:
            window.answer = lambda _: value(amount)
            return told(project, call("editor", code=code(amount)))

    return attempt


def from_an_editor_model(part, size):
    def attempt(project, amount):
        with closing(StandInWindow(project, editor_model("able"))) as window:
            window.play([part] * (amount // size + 1))
            return shown(project.start(model="vscode:acme/able"))

    return attempt


def sign_in(project, server):
    done = project.cli("login", server.url, "--key-stdin", stdin="hrk_" + "k" * 43)
    assert done.returncode == 0, done.stderr


def from_a_hosted_agent(frames):
    def attempt(project, amount):
        with closing(PuppetServer()) as server:
            sign_in(project, server)
            server.send(*frames(amount), FINISHED)
            return shown(project.start(agent="Helper"))

    return attempt


def spoken(id=1, text="", streaming=True):
    return {"type": "spoken", "id": id, "kind": "answer", "text": text, "streaming": streaming}


def deltas(size):
    more = json.dumps({"type": "more", "id": 1, "text": "a " * (size // 2)}).encode()
    return lambda characters: [spoken(), *[more] * (characters // size + 1)]


def notes(number):
    return ({"type": "noted", "id": n, "level": "info", "text": "A."} for n in range(number + 1))


def asked(id, arguments="{}"):
    return {"type": "asked", "call": f"c{id}", "name": "x", "arguments": arguments, "wait": 180}


def from_a_page(html=lambda _: "<p>Here.</p>", images=lambda _: []):
    def attempt(project, amount):
        with closing(Broker(project)) as broker:
            page = broker.paired()
            cap(
                json.loads(next(project.home.rglob("broker.json")).read_text())["pid"],
                MEGABYTES,
                CPU_SECONDS,
            )
            done = {"type": "done", "html": html(amount), "images": images(amount), "mark": "m"}
            page._reply = lambda _: [{"type": "sent"}, done]
            return shown(project.start(model="browser:page"))

    return attempt


def picture(size):
    data = base64.b64encode(png(0, 0, 0).ljust(size, b"\0")).decode()
    return {"type": "image", "media_type": "image/png", "data": data}


WORDS = "a " * 32 * KIB
TOO_LARGE = "too large, or malformed"
LIMITS = {
    "bridge: code": Limit(20_000, 10**7, "20000", in_a_window(code=lambda n: "a" * n)),
    "bridge: result": Limit(
        10_000, 60 * MIB, "more characters. Return less", in_a_window(value=lambda n: "a" * n)
    ),
    "editor model: text": Limit(
        16 * MIB, 10**9, "limit of 16 MB", from_an_editor_model(said(WORDS), len(WORDS))
    ),
    "editor model: calls": Limit(
        16 * MIB, 10**9, "limit of 16 MB", from_an_editor_model(called("f", a=WORDS), len(WORDS))
    ),
    "editor model: images": Limit(
        16 * MIB, 700 * MIB, "limit of 16 MB", from_an_editor_model(picture(MIB), MIB)
    ),
    "hosted: answer": Limit(
        10**6, 15 * 10**6, "1000000", from_a_hosted_agent(lambda n: [spoken(text="a" * n)])
    ),
    "hosted: event": Limit(
        17 * MIB, 700 * MIB, "over 16 MB", from_a_hosted_agent(lambda n: [b"a" * n])
    ),
    "hosted: reply": Limit(
        20 * 10**6, 10**10, "20,000,000 characters", from_a_hosted_agent(deltas(10_000))
    ),
    "hosted: items": Limit(10_000, 500_000, "10,000 items", from_a_hosted_agent(notes)),
    "hosted: unfinished items": Limit(
        33, 500_000, "32 unfinished", from_a_hosted_agent(lambda n: map(spoken, range(n)))
    ),
    "hosted: calls at once": Limit(
        40, 500_000, "32 calls at once", from_a_hosted_agent(lambda n: map(asked, range(n)))
    ),
    "hosted: arguments": Limit(
        4 * 10**6, 15 * 10**6, "4000000", from_a_hosted_agent(lambda n: [asked(1, "a" * n)])
    ),
    "page: text": Limit(4 * 10**6, 60 * MIB, TOO_LARGE, from_a_page(html=lambda n: "a" * n)),
    "page: message": Limit(64 * MIB, 300 * MIB, TOO_LARGE, from_a_page(html=lambda n: "a" * n)),
    "page: images": Limit(20, 300_000, TOO_LARGE, from_a_page(images=lambda n: [picture(0)] * n)),
}


@pytest.mark.parametrize(
    "reply",
    [
        {"html": lambda _: "<p>a</p>" * 500_000},
        {"images": lambda _: [picture(32 * MIB // 20)] * 20},
    ],
    ids=["text", "images"],
)
def test_the_largest_reply_of_a_page_arrives(project, reply):
    cap(project.connect().status["pid"], MEGABYTES, CPU_SECONDS)
    assert from_a_page(**reply)(project, 0) == ""


def test_a_hosted_agent_gets_10_000_calls_answered_and_no_more(project):
    engine = project.connect().status["pid"]
    cap(engine, MEGABYTES, 120)  # it serves them all first
    with ThreadPoolExecutor(1) as pool, closing(PuppetServer()) as server:
        sign_in(project, server)
        ending = pool.submit(shown, project.start(agent="Helper"))
        for number in range(10_000):
            server.result_of(f"c{number}", call("x"))
        server.send(asked(10_000), FINISHED)
        assert "over 10,000 calls" in ending.result()
        assert server.results.empty()
    task = project.start("Fine.", agent="")
    assert (task.result()["text"], task.client.status["pid"]) == ("Fine.", engine)


@pytest.mark.parametrize("how_far", ["just", "far"])
@pytest.mark.parametrize("name", LIMITS)
def test_past_a_limit_the_engine_says_so_and_goes_on(project, name, how_far):
    check_engine(project, LIMITS[name], how_far)
