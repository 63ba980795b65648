"""Talks to a project's workflow over the engine's protocol."""

from support.l2m import patch


def ask(project, l2m, *steps, after=None, **params):
    """Begins a task, in the chat and on the connection of the task `after` if there is one."""
    l2m.play(*steps)
    earlier = {"chat": after.chat, "client": after.client} if after else {}
    return project.start(**{"agent": "workflow:", **earlier, **params})


def proposing(*actions):
    return {"message": "Here.", "actions": list(actions)}


def change(path, old, new):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def creation(path, text):
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{text}\n"


def approve_patch(project, l2m, diff, **params):
    """Gives the task and the patch's finished step."""
    task = ask(project, l2m, proposing(patch(diff)), **params)
    task.answer(task.wait_for("approval", state="open"))
    task.result()
    return task, shown(task, "tool")[-1]


def shown(task, kind):
    """The latest state of each such item."""
    items = {}
    for event in task.events:
        if event["type"] == "discard":
            del items[event["id"]]
        elif event["type"] == "upsert":
            items[event["item"]["id"]] = event["item"]
    return [item for item in items.values() if item["type"] == kind]


def streamed(task, item):
    return "".join(e["text"] for e in task.events if e["type"] == "delta" and e["id"] == item["id"])


def told_next(project, l2m, task):
    """The variables of the chat's next message."""
    assert ask(project, l2m, after=task).result()["status"] == "done"
    return l2m.requests[-1]["variables"]
