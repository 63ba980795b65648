"""Templates, JSON extraction and output, and the limits on what they can make."""

import json

import pytest
from support.workflows import END, START, Flow, chain, graph, node, statuses, text


def rendered(org, template, user_prompt="", **body):
    return Flow(org, chain(text("say", template))).run(user_prompt, **body)


def test_a_template_sees_the_call_and_the_nodes_before_it(org):
    template = """{{ system_prompt }}|{{ session_id }}|{{ input }}|{{ nodes.first | upcase }}|
        {%- for file in variables.files %}{{ forloop.index }}={{ file.path }};{% endfor %}|
        {%- assign it = variables.files | first %}{{ it }}|{{ variables.absent.deeper }}|
        {{- variables.absent | json }}|{{ nodes.start.user_prompt | json }}"""
    flow = Flow(org, chain(text("first", "one"), text("second", "two"), text("last", template)))
    call = {"system_prompt": "s", "session_id": "i", "variables": {"files": [{"path": "é"}]}}
    assert flow.run('a "b"', **call)["output"] == 's|i|two|ONE|1=é;|{"path": "é"}||null|"a \\"b\\""'


def test_text_passes_through_unchanged_and_is_never_a_template(org):
    given = "{{ variables }} {% raw %}\r\n\r<b>&\u2028😀 \t\n"
    template = "{% capture it %}{{ user_prompt }}{% endcapture %}{{ it }}\r\n"
    flow = Flow(org, chain(text("say", template), node("model", "llm_call")))
    run = flow.start(given)
    assert flow.result(run)["output"] == flow.read(run)["output"] == given + "\r\n"


@pytest.mark.parametrize("id", ["limit", "size", "first", "input", "nodes"])
def test_an_id_may_be_a_word_of_the_language(org, id):
    flow = Flow(org, chain(text(id, "found"), text("say", f"{{{{ nodes['{id}'] }}}}")))
    assert flow.run()["output"] == "found"


def test_a_template_reaches_nothing_of_python(org):
    template = "{{ user_prompt.__class__ }}{{ variables.__class__.__mro__ }}{{ variables.keys }}"
    assert rendered(org, template, "a")["output"] == ""


def test_several_inputs_come_as_an_object_by_id(org):
    nodes = [START, text("a", "1"), text("b", "2"), END]
    assert Flow(org, graph(nodes, "start a end", "start b end")).run()["output"] == {
        "a": "1",
        "b": "2",
    }


def test_an_output_can_be_json(org):
    end = END | {"format": "json", "template": '{"message": {{ user_prompt | json }}}'}
    assert Flow(org, chain(end=end)).run('a\n"b"')["output"] == {"message": 'a\n"b"'}
    quoted = Flow(org, chain(end=end | {"template": '{"message": "{{ user_prompt }}!"}'}))
    assert quoted.run('"b"')["output"] == {"message": '"b"!'}
    unclosed = Flow(org, chain(end=end | {"template": '{"message": {{ user_prompt }}'}))
    assert "did not give JSON" in unclosed.run()["error"]


FOUND = {"message": "Use {} and ```json\n[1]\n```", "codes": [{"source": 'x = {"a": 1}'}]}


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps(FOUND),
        "\ufeff \r\n" + json.dumps(FOUND, indent=2).replace("\n", "\r\n"),
        f'It is like {{"a": 1}}:\r\n```JSON\r\n{json.dumps(FOUND)}\r\n```\r\nDone.',
        f'See [1] and {{x}} and {{"a": ...}}, then {json.dumps(FOUND)}. Done.',
        json.dumps(FOUND).replace("\\n", "\n"),
    ],
    ids=["bare", "BOM and CRLF", "fenced", "amid prose", "bare line breaks"],
)
def test_json_is_found_in_a_reply(org, reply):
    flow = Flow(org, chain(text("reply", "{{ user_prompt }}"), node("pick", "output_parser")))
    assert flow.run(reply)["output"] == FOUND


@pytest.mark.parametrize(
    "reply", ["Just prose.", '{"codes": [{"source": "a"}], "message": "cut', '{"a":,"b":{"c":1}}']
)
def test_broken_json_is_not_mistaken_for_one_of_its_parts(org, reply):
    nodes = text("reply", "{{ user_prompt }}"), node("pick", "output_parser")
    assert 'Node "pick": Its input holds no JSON' in Flow(org, chain(*nodes)).run(reply)["error"]


def test_a_query_picks_and_says_what_happens_without_a_match(org):
    pick = node("pick", "output_parser", path="variables.files[?changed].path | [0]")
    files = {"files": [{"path": "a"}, {"path": "b", "changed": True}]}
    strict = Flow(org, chain(pick))
    assert strict.run(variables=files)["output"] == "b"
    assert "has nothing at variables.files" in strict.run()["error"]
    end = END | {"template": "{{ input | default: 'none' }}"}
    assert Flow(org, chain(pick | {"if_missing": "null"}, end=end)).run()["output"] == "none"


_SQUARED = " | replace: 'a', user_prompt"


@pytest.mark.parametrize(
    ("bomb", "cause"),
    [
        (
            text("bomb", "{% for a in (1..999) %}{% for b in (1..999) %}{% endfor %}{% endfor %}"),
            "",
        ),
        (text("bomb", "{{ user_prompt" + _SQUARED * 2 + " }}"), "makes too much"),
        (text("bomb", "{{ user_prompt" + _SQUARED + " }}"), "is over 1,000,000 bytes"),
        (text("bomb", "{{ (1..9999999999) | sum }}"), ""),
        (node("bomb", "output_parser", path="[@,@]|" * 60 + "to_string(@)"), ""),
        (node("bomb", "output_parser", path="[@]|" * 70 + "@"), "nested over 64 levels"),
        (text("bomb", "{{ 1 | divided_by: 0 }}"), "divide"),
    ],
    ids=["loops", "memory", "output", "range", "query", "depth", "mistake"],
)
def test_a_bomb_fails_its_own_node_and_nothing_else(org, bomb, cause):
    result = Flow(org, chain(bomb)).run("a" * 1500)
    assert statuses(result) == {"start": "success", "bomb": "error"}
    assert result["error"].startswith('Node "bomb": ') and "server" not in result["error"]
    assert cause in result["error"]
    assert rendered(org, "{{ 1 | plus: 1 }}")["output"] == "2"


def test_all_outputs_of_a_run_are_bounded(org):
    copies = [node(f"n{number}", "output_parser", path="@") for number in range(25)]
    result = Flow(org, chain(*copies)).run(variables={"text": "a " * 450_000})
    assert "outputs come to over 20,000,000 bytes" in result["error"]
