"""Builds graphs, and saves and runs them on a real team server."""

import json
from contextlib import contextmanager
from itertools import pairwise


def node(id, type, **settings):
    return {"id": id, "type": type, **settings}


def text(id, template):
    return node(id, "prompt_template", template=template)


START, END = node("start", "webhook_input"), node("end", "output")


def graph(nodes, *paths, **settings):
    """A path is like "start check:true end", where `:true` is the branch that it leaves by."""
    edges = []
    for path in paths:
        for before, after in pairwise(path.split()):
            source, _, branch = before.partition(":")
            edge = {"source": source, "target": after.partition(":")[0]}
            edges.append(edge | ({"branch": branch} if branch else {}))
    return {"nodes": list(nodes), "edges": edges, **settings}


def chain(*nodes, start=START, end=END, **settings):
    nodes = [start, *nodes, end]
    return graph(nodes, " ".join(one["id"] for one in nodes), **settings)


def events_in(lines):
    """The name and the data of each server-sent event."""
    for line in lines:
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


class Flow:
    """A saved workflow. Unless `by` says otherwise, the organization's owner does everything."""

    def __init__(self, org, graph, name="Example"):
        self.org = org
        self.id = org.owner.ok("POST", f"{org.api}/workflows", {"name": name, "graph": graph})["id"]
        self.api = f"{org.api}/workflows/{self.id}"

    def save(self, graph, base_version=1, by=None):
        change = {"name": "Example", "graph": graph, "base_version": base_version}
        return (by or self.org.owner).put(self.api, json=change)

    def start(self, user_prompt="", by=None, **body):
        body["user_prompt"] = user_prompt
        return (by or self.org.owner).ok("POST", f"{self.api}/runs", body)["id"]

    @contextmanager
    def watch(self, run, by=None):
        with (by or self.org.owner).stream("GET", f"{self.api}/runs/{run}/events") as reply:
            assert reply.status_code == 200, reply.read()
            yield events_in(reply.iter_lines())

    def events(self, run, by=None):
        with self.watch(run, by) as events:
            return list(events)

    def result(self, run, by=None):
        return dict(self.events(run, by))["result"]

    def run(self, user_prompt="", by=None, **body):
        return self.result(self.start(user_prompt, by, **body), by)

    def read(self, run, by=None):
        return (by or self.org.owner).ok("GET", f"{self.api}/runs/{run}")


def statuses(result):
    return {one["nodeId"]: one["status"] for one in result["nodeResults"]}


def until(events, name, id=None):
    """Reads up to and including that event, and gives its data."""
    return next(data for seen, data in events if (seen, data.get("nodeId")) == (name, id))
