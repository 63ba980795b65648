"""Versions, what is refused on saving, and workflow files."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.workflows import END, START, Flow, chain, graph, node, text

from handrail.server.workflows.tables import Workflow

A, B = text("a", "1"), text("b", "2")
CHECK = node("check", "if_node", condition="user_prompt")


def reading(template):
    return chain(A, text("b", template))


REFUSED = {
    "cycle": (graph([START, A, B, END], "start a b end", "b a"), "a", "cycle: a -> b -> a"),
    "loop": (graph([START, A, END], "start a a end"), "a", "cycle: a -> a"),
    "no input": (graph([START, A, END], "start end", "a end"), "a", "has no input"),
    "later node": (reading("{{ nodes.end }}"), "b", "reads nodes.end, which does not come"),
    "other branch": (
        graph([START, A, text("b", "{{ nodes.a }}"), END], "start a end", "start b end"),
        "b",
        "reads nodes.a",
    ),
    "unknown input": (reading("{{ user_promt }}"), "b", 'no input "user_promt". Use one of'),
    "bare id": (reading("{{ a }}"), "b", "Use nodes.a"),
    "any node": (reading("{{ nodes[user_prompt] }}"), "b", "must say which node"),
    "syntax": (reading("one\n{% if %}x{% endif %}"), "b", "template: The template does not work"),
    "line": (reading("one\ntwo\n{% nonsense %}"), "b", "on line 3"),
    "unclosed tag": (reading("{% if input %}x"), "b", "does not work"),
    "unclosed braces": (reading("{{ input } and"), "b", "does not work"),
    "keyword": (reading("{{ variables.limit }}"), "b", 'write ["limit"]'),
    "filter": (reading("{{ input | shout }}"), "b", "no filter shout"),
    "include": (reading("{% include 'other' %}"), "b", "include"),
    "empty": (reading(""), "b", "template is empty"),
    "long": (reading("x" * 50_001), "b", "template: String should have at most 50000"),
    "query": (chain(node("pick", "output_parser", path="a[")), "pick", "path: The query"),
    "function": (chain(node("pick", "output_parser", path="no(@)")), "pick", "no function no"),
    "condition": (
        graph([START, CHECK | {"condition": "input =="}, END], "start check:true end"),
        "check",
        "condition: The template does not work",
    ),
    "no branch": (chain(CHECK), "check", "needs a branch"),
    "stray branch": (graph([START, A, END], "start a:true end"), "a", "Only a condition"),
    "after the output": (graph([START, END, A], "start end a"), "end", "Nothing can follow"),
    "into the trigger": (graph([START, A, END], "a start end"), "start", "takes no input"),
    "two triggers": (
        graph([START, START | {"id": "b"}, END], "start end", "b end"),
        "b",
        "only one trigger",
    ),
    "same id": (graph([START, A, A, END], "start a end"), "a", "same id"),
    "loose edge": (graph([START, END], "start end", "gone end"), "end", '"gone", which does not'),
    "kind": (chain(node("a", "teleport")), "a", "teleport"),
    "setting": (chain(A | {"colour": "red"}), "a", "colour"),
    "id": (chain(A | {"id": "My-Node"}), "My-Node", "id: "),
    "no trigger": (graph([END]), None, "no webhook trigger"),
    "no output": (graph([START]), None, "no output node"),
    "too many": (chain(*(text(f"n{number}", "x") for number in range(499))), None, "at most 500"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_graph_that_cannot_run_is_refused_naming_the_node(org, case):
    bad, id, cause = REFUSED[case]
    flow = Flow(org, chain())
    replies = [
        org.owner.post(f"{org.api}/workflows", json={"name": "Bad", "graph": bad}),
        flow.save(bad),
        org.owner.post(f"{flow.api}/runs", json={"graph": bad}),
    ]
    for reply in replies:
        message = reply.json()["error"]["message"]
        assert reply.status_code == 422 and cause in message
        assert f'Node "{id}": ' in message if id else "Node" not in message
    assert [one["version"] for one in org.owner.ok("GET", f"{org.api}/workflows")["items"]] == [1]


def test_a_check_lists_every_problem(org):
    bad = graph([START, A, text("b", "{{ oops }}"), END], "start b end")
    found = org.owner.ok("POST", f"{org.api}/workflows/check", {"graph": bad})["problems"]
    assert [problem["node"] for problem in found] == ["a", "b"]


def test_each_save_is_a_version_that_can_be_restored(org):
    flow = Flow(org, chain(A))
    assert flow.save(chain(B), by=org.admin).json()["version"] == 2
    versions = org.member.ok("GET", f"{flow.api}/versions")["items"]
    assert [(v["version"], v["author"]) for v in versions] == [
        (2, org.admin.email),
        (1, org.owner.email),
    ]
    assert flow.run()["output"] == "2"
    first = org.owner.ok("GET", f"{flow.api}/versions/1")
    assert org.owner.ok("PUT", flow.api, first | {"base_version": 2})["version"] == 3
    assert flow.run()["output"] == "1"


def test_of_editors_who_save_at_once_one_wins_and_the_others_are_told(org):
    flow, admin = Flow(org, chain()), org.admin
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda n: flow.save(chain(text("a", str(n))), by=admin), range(6)))
    [winner] = [number for number, reply in enumerate(replies) if reply.is_success]
    assert flow.run()["output"] == str(winner)
    for reply in replies[:winner] + replies[winner + 1 :]:
        assert (reply.status_code, reply.json()["error"]["code"]) == (409, "stale")
        assert f"{admin.email} has saved version 2" in reply.text


def test_the_last_hundred_versions_are_kept(org):
    flow = Flow(org, chain())
    for version in range(1, 102):
        assert flow.save(chain(), version).is_success
    kept = org.owner.ok("GET", f"{flow.api}/versions?limit=200")["items"]
    assert [one["version"] for one in kept] == list(range(102, 2, -1))


def test_an_organization_has_so_many_workflows(team, org):
    columns = {"org_id": org.id, "name": "Old", "description": "", "is_tool": False, "version": 1}
    team.add(*(Workflow(**columns) for _ in range(199)))
    last = Flow(org, chain())
    reply = org.owner.post(f"{org.api}/workflows", json={"name": "More", "graph": chain()})
    assert reply.status_code == 409 and "200 workflows" in reply.text
    assert last.save(chain()).is_success and Flow(team.organization(), chain())


def test_a_path_belongs_to_one_workflow_of_an_organization(team, org):
    hooked = chain(start=START | {"path": "review"})
    first, second = Flow(org, hooked, "First"), Flow(org, chain())
    refusal = second.save(hooked).json()["error"]["message"]
    assert refusal.startswith('Node "start": The workflow "First" has this path')
    assert Flow(team.organization(), hooked) and first.save(hooked).is_success
    assert first.save(chain(), 2).is_success and second.save(hooked).is_success


def imported(org, content):
    body = {"content": base64.b64encode(content).decode()}
    return org.owner.post(f"{org.api}/workflows/import", json=body)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_exported_file_comes_back_however_it_was_saved(org, encoding, newline):
    placed = text("a", "Grüße\n😀 {{ user_prompt }}") | {"position": {"x": 10.5, "y": -3}}
    flow = Flow(org, chain(placed), 'Ünï "code"')
    exported = org.member.get(f"{flow.api}/export")
    assert exported.headers["content-disposition"] == 'attachment; filename="n-code.json"'
    content = exported.text.replace("\n", newline).encode(encoding)
    original = org.owner.ok("GET", f"{flow.api}/versions/1")
    assert imported(org, content).json() == {"document": original, "problems": []}
    as_json = {"Content-Type": "application/json"}
    copy = org.owner.post(f"{org.api}/workflows", content=content, headers=as_json).json()
    assert {name: copy[name] for name in original} == original


def test_a_file_with_problems_is_opened_so_that_they_can_be_corrected(org):
    Flow(org, hooked := chain(start=START | {"path": "taken"}))
    answer = imported(org, json.dumps({"name": "Copy", "graph": hooked}).encode()).json()
    assert [problem["node"] for problem in answer["problems"]] == ["start"]
    assert len(org.owner.ok("GET", f"{org.api}/workflows")["items"]) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not JSON"),
        (b'{\n"name": "a",\n}', "line 3"),
        (b"[" * 100_000, "is not JSON"),
        ('{"name": "é"}'.encode("cp1252"), "Save it as UTF-8"),
        (b"[]", "is no Handrail workflow"),
        (b'{"name": "a", "nodes": []}', "graph: Field required"),
        (json.dumps({"name": "a", "graph": chain(A | {"template": 1})}).encode(), 'Node "a"'),
    ],
    ids=["empty", "comma", "deep", "ANSI", "list", "foreign", "setting"],
)
def test_a_bad_file_is_refused_with_its_cause(org, content, cause):
    reply = imported(org, content)
    assert reply.status_code == 422 and cause in reply.json()["error"]["message"]
