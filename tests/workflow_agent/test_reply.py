"""The response contract, with its aliases and wrappers."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.runners.workflow.answer import as_markdown
from handrail.runners.workflow.progress import Voice
from handrail.runners.workflow.reply import MAX_TEXT, parse_reply

CONTRACT = {"message": "Hello", "actions": [{"type": "command", "command": "ls"}]}
AS_TEXT = json.dumps(CONTRACT)


def nested(value, depth):
    return nested({"data": value}, depth - 1) if depth else value


@pytest.mark.parametrize(
    "output",
    [
        CONTRACT,
        AS_TEXT,
        f"```json\n{AS_TEXT}\n```",
        f"Here you are:\n```JSON\n{AS_TEXT}\n```\nBye.",
        {"answer": AS_TEXT},
        {"output": {"result": {"response": f"```\n{AS_TEXT}```"}}},
        nested(CONTRACT, 8),
    ],
)
def test_the_contract_is_found_in_any_wrapping(output):
    reply = parse_reply(output)
    assert (reply.message, [action.body for action in reply.actions]) == ("Hello", ["ls"])


def test_what_is_not_the_contract_stays_text():
    prose = 'Send this:\n```json\n{"message": "hi", "command": "ls"}\n```'
    assert as_markdown(parse_reply({"output": prose})) == prose
    assert parse_reply('{"message": "cut of').message == '{"message": "cut of'
    assert parse_reply({"rows": 3}).message == '```json\n{\n  "rows": 3\n}\n```'
    assert '"rows": 3' in parse_reply({"message": {"rows": 3}}).message
    assert parse_reply({"message": "", "actions": []}).message == ""
    assert not parse_reply(nested(CONTRACT, 9)).actions
    assert not parse_reply({"message": "Ran.", "exit_code": "0"}).codes


def test_the_message_falls_back_in_the_contracts_order():
    names = ["message", "answer", "text", "content", "response", "follow_up_question", "final_html"]
    for start, name in enumerate(names):
        assert parse_reply({each: each for each in reversed(names[start:])}).message == name


def test_actions_have_aliases_and_come_once():
    output = {
        "actions": ["make", {"cmd": "a", "cwd": "sub"}, {"shell": "b"}, {"type": "patch"}, "make"],
        "patches": [
            {"patch": " one\n", "path": "1"},
            {"unifiedDiff": "two", "filename": "2"},
            {"diff": "three", "target": "3"},
            "four",
        ],
        "commands": ["c", {"command": "d", "requiresApproval": False}],
    }
    reply = parse_reply(output)
    assert [(action.kind[0], action.body, action.place) for action in reply.actions] == [
        *(("c", "make", ""), ("c", "a", "sub"), ("c", "b", "")),
        *(("p", " one\n", "1"), ("p", "two", "2"), ("p", "three", "3"), ("p", "four", "")),
        *(("c", "c", ""), ("c", "d", "")),
    ]
    assert reply.left_out == ["an action that has neither a diff nor a command"]


def test_code_and_the_question_follow_the_message_and_cannot_break_out():
    output = {
        "message": "Open:\n```\nfence",
        "python_code": "x = 1\n",
        "codes": [{"language": "md\n# x", "source": "```\nin\n```", "label": "[a](b)"}],
        "follow_up_question": "More?",
    }
    assert as_markdown(parse_reply(output)) == (
        "Open:\n```\nfence\n```\n\n```python\nx = 1\n```\n\n**\\[a\\](b)**\n\n"
        "````md#x\n```\nin\n```\n````\n\n**Question:** More?"
    )
    assert as_markdown(parse_reply({"follow_up_question": "Only this?"})) == "Only this?"


def test_a_reply_is_bounded_and_says_what_is_missing():
    codes = [{"source": "x" * (MAX_TEXT + 1)}, {"source": "small"}]
    output = {"message": "y" * 10**6, "commands": [f"c{n}" for n in range(500)], "codes": codes}
    reply = parse_reply(output)
    assert (len(reply.message), len(reply.actions)) == (MAX_TEXT, 20)
    assert [code.source for code in reply.codes] == ["small"]
    assert reply.left_out[0] == "the actions after the first 20" and len(reply.left_out) == 2


def test_no_more_of_a_huge_output_is_read_than_could_be_shown():
    assert not parse_reply({"commands": [*[0] * 1000, "far down"]}).actions
    wide = {}
    for _ in range(4):
        wide = dict.fromkeys(["output", "result", "data"], wide)
    assert not parse_reply({"output": wide, "response": CONTRACT}).actions
    deep = []
    for _ in range(5000):
        deep = [deep]
    # Encoding all of either would raise.
    for rows in (deep, [*range(10_000), object()]):
        assert parse_reply({"rows": rows}).message.endswith(" [truncated]\n```")


def test_a_voice_that_holds_much_back_stops_listening():
    voice = Voice()
    assert voice.hear('{"rows": "' + "x" * 20_000) == voice.hear('", "message": "Late"}') == ""


NAMES = "message output answer actions patches codes attachments diff command source url js_code"
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.sampled_from('{}"`a\n\ud83d'), max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=4)
    ),
    max_leaves=10,
)


@given(ANY_JSON)
def test_any_output_gives_text_that_can_be_stored(output):
    reply = parse_reply(output)
    for text in (as_markdown(reply), *(action.body for action in reply.actions)):
        assert text.encode().decode() == text


@given(
    st.text(st.sampled_from('a "\\\n😀é`{')), st.integers(1, 9), st.sampled_from(["", "```json\n"])
)
def test_of_streamed_json_only_the_message_shows_wherever_it_is_cut(message, size, fence):
    text, voice = fence + json.dumps({"title": "x", "message": message, "actions": ["ls"]}), Voice()
    shown = "".join(voice.hear(text[n : n + size]) for n in range(0, len(text), size))
    assert shown == message.strip()


@pytest.mark.parametrize("size", [1, 3, 1000])
def test_streamed_prose_stops_before_a_block_of_json(size):
    prose = "Look:\n\n```js\nx\n```\n\nThat is `all`."
    text, voice = f" {prose} \n\n```json\n{AS_TEXT}\n```", Voice()
    assert "".join(voice.hear(text[n : n + size]) for n in range(0, len(text), size)) == prose
