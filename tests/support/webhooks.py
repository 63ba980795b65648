"""Calls workflows as L2M's clients do."""

from contextlib import contextmanager

from support.project import wait_until
from support.workflows import Flow, events_in

EXECUTE, STREAM = "/api/webhooks/execute", "/api/webhooks/execute/stream"


@contextmanager
def streamed(caller, **body):
    with caller.stream("POST", STREAM, json=body) as reply:
        assert reply.status_code == 200, reply.read()
        assert reply.headers["content-type"].startswith("text/event-stream")
        yield events_in(reply.iter_lines())


def said(events):
    return "".join(data["delta"] for name, data in events if name == "llm_delta")


def ended_run(flow):
    """The summary of the latest run, once it is over."""

    def found():
        runs = flow.org.owner.ok("GET", f"{flow.api}/runs")["items"]
        return runs and runs[0]["status"] != "running" and runs[0]

    return wait_until(found)


def refusal_on_saving(org, graph):
    reply = org.owner.post(f"{org.api}/workflows", json={"name": "Example", "graph": graph})
    assert reply.status_code == 422, reply.text
    return reply.json()["error"]["message"]


def add_credential(org, url, secret, name="service"):
    body = {"name": name, "url": url, "headers": {"Authorization": f"Bearer {secret}"}}
    return org.owner.ok("POST", f"{org.api}/credentials", body)


def from_template(org, id="vscode-coding-agent", model=None):
    [template] = [one for one in org.owner.ok("GET", "/api/workflow-templates") if one["id"] == id]
    for node in template["graph"]["nodes"]:
        if model and node["type"] == "llm_call":
            node["model"] = model
    return Flow(org, template["graph"], template["name"])


def bounded(text):
    sizes = dict.fromkeys(["originalChars", "includedChars"], len(text))
    return {"text": text, "truncated": False, **sizes}


def active_file(path, text):
    lines = text.count("\n") + 1
    nearby = {"startLine": 1, "endLine": lines, "text": bounded(text)}
    selection = {"isEmpty": True, "text": bounded("")}
    return {"path": path, "lineCount": lines, "nearby": nearby, "selection": selection}
