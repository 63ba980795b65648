"""One engine does a bit of everything for SOAK_MINUTES (30), and may grow in nothing."""

import os
import threading
import time

import psutil
import pytest
from support.project import wait_until
from support.scripted_model import Fail, Say, call

from handrail.rpc.client import connect

pytestmark = pytest.mark.on_demand

SECONDS = float(os.environ.get("SOAK_MINUTES", "30")) * 60
WARMING_ROUNDS = 60  # caches of a fixed size fill in these
MOST_GROWTH = 8 * 2**20


def one_round(project, number):
    client = connect(str(project.root), project.env)
    task = project.start(
        [call("read_file", path="a.py"), call("search_files", pattern="x"), call("list_files")],
        call("edit_file", path="a.py", old_text="x = 0", new_text=f"x = {number + 1}"),
        call("run", command=f"seq 20000; echo {number} > made.txt"),
        call("run", command="sleep 600", background=True),
        call("edit_file", path="absent", old_text="a", new_text="b"),
        Say("Waiting.", hold=(hold := threading.Event())),
        client=client,
    )
    project.model.wait_for_requests(6)
    task.stop()
    assert task.result()["status"] == "cancelled"
    hold.set()
    task.mutate("change/undo")
    assert project.read("a.py") == b"x = 0\n"

    failing = project.start(Fail(400), client=client, chat=task.chat)
    assert failing.result()["status"] == "failed"
    if number % 10 == 0:
        task.mutate("chat/delete")

    left = project.start(call("run", command="touch never"), client=client, access="ask")
    left.wait_for("approval")
    client.close()
    project.model.requests.clear()
    project.model.headers.clear()


def held_by(engine):
    return engine.num_fds(), len(engine.children(recursive=True))


@pytest.mark.timeout(SECONDS + 900)
def test_nothing_leaks(project):
    project.write("a.py", "x = 0\n")
    project.commit()
    watcher = project.connect()
    engine = psutil.Process(watcher.status["pid"])

    def is_at_rest():
        return not watcher.call("workspace/read", {})["running"]

    end, number = time.monotonic() + SECONDS, 0
    # It ends, like the warming, with a round that deletes a chat and so closes undo's copies.
    while number <= WARMING_ROUNDS or time.monotonic() < end or number % 10 != 1:
        one_round(project, number)
        wait_until(is_at_rest)
        if number == WARMING_ROUNDS:
            memory, before = engine.memory_info().rss, held_by(engine)
        number += 1
        time.sleep(0.3)

    wait_until(lambda: all(now <= then for now, then in zip(held_by(engine), before, strict=True)))
    growth = engine.memory_info().rss - memory
    print(f"{number} rounds; descriptors and processes {before} to {held_by(engine)}")
    print(f"{memory >> 20} MiB grew by {growth / 2**20:.1f}; {engine.num_threads()} threads")
    assert growth < MOST_GROWTH
