"""Times the engine's side of a chat with a workflow, against a server that answers at once.

Usage: .venv/bin/python benchmarks/workflow_client.py
"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

from features import Project, ScriptedModel
from support.l2m import L2mServer, Raw, Run, patch

MESSAGES, ROUNDS, FILES, NODES = 200, 10, 50, 200
ANSWER = {"message": "A line of the answer.\n" * 100}


def event(name: str, **data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"


def message_times(project: Project, server: L2mServer, steps: list[object]) -> list[float]:
    """Of one chat, from sending to the result, with each proposal approved at once."""
    server.play(*steps)
    client, chat, times = project.connect(), None, []
    for step in steps:
        began = time.perf_counter()
        task = project.start(client=client, chat=chat, agent="workflow:", access="ask")
        if isinstance(step, dict) and "actions" in step:
            task.answer(task.wait_for("approval", state="open"))
        assert task.result()["status"] == "done"
        times.append((time.perf_counter() - began) * 1000)
        chat = task.chat
    return times


def patch_of_all_files(value: int) -> dict[str, object]:
    hunk = f"@@ -1,2 +1,2 @@\n-value = {value}\n+value = {value + 1}\n line = 0\n"
    diff = "".join(f"--- a/f{n}.py\n+++ b/f{n}.py\n{hunk}" for n in range(FILES))
    return {"message": "Here.", "actions": [patch(diff)]}


def measure(project: Project, server: L2mServer) -> None:
    times = message_times(project, server, [ANSWER] * MESSAGES)
    nodes = "".join(
        event("node_start", nodeId=f"n{n}") + event("node_complete", nodeId=f"n{n}")
        for n in range(NODES)
    )
    graph = Raw(nodes + event("result", status="success", nodeResults=[], output=ANSWER))
    long = {"message": "word " * 14_000}
    for n in range(FILES):
        project.write(f"f{n}.py", "value = 0\n" + "".join(f"line = {k}\n" for k in range(300)))
    cases = {
        f"a reply of {NODES} nodes": [graph] * ROUNDS,
        "a reply in 10,000 deltas": [Run(long, json.dumps(long))] * ROUNDS,
        f"a patch of {FILES} files": [patch_of_all_files(n) for n in range(ROUNDS)],
    }
    rows = {
        "the first message": times[:1],
        "messages 2 to 20": times[1:20],
        f"messages {MESSAGES - 19} to {MESSAGES}": times[-20:],
        **{name: message_times(project, server, steps) for name, steps in cases.items()},
    }
    for name, found in rows.items():
        print(f"{name:28} {median(found):7.1f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, L2mServer() as server:
        model = ScriptedModel()
        project = Project(Path(folder).resolve(), model)
        try:
            server.serve(project)
            measure(project, server)
        finally:
            project.close()
            model.close()


if __name__ == "__main__":
    main()
