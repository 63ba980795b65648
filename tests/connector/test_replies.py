"""From what a model wrote, through a page's renderer, to Markdown and tool calls."""

import json
from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.stand_in_connector import fenced, rendered

from handrail.connector.broker.markdown import as_markdown
from handrail.connector.channel import settled
from handrail.connector.fenced import FencedCallParser
from handrail.models.draft import Draft
from handrail.protocol.messages import AssistantMessage

READ = '{"name": "read", "arguments": {"path": "__a__"}}'
ANSWER = """\
# Title

Some *words*, **bold**, `code`, snake_case and a [link](https://example.invalid/a_b).

````make
\tall:  \n\n\n
```
````

1. one
2. two

> quoted

| a | b |
| --- | --- |
| x\\|y | `z` |"""
AWKWARD = st.lists(
    st.sampled_from([*"`*_<>&\\\"' \t\n\xa0\u2028é😀", "```", "</tool_call>", "&lt;"])
)


def heard(reply, drafts=()):
    """What was streamed, and the message."""
    shown = []
    parser = FencedCallParser({"read"}, shown.append)
    draft = Draft(parser.feed, print)
    block = draft.block(0, "text")
    for text in [
        *(settled(as_markdown(rendered(d))) for d in drafts),
        as_markdown(rendered(reply)),
    ]:
        draft.write(block, text.removeprefix(block.text) if text.startswith(block.text) else "")
    block.pieces = [text]
    parser.finish(draft)
    return "".join(shown), AssistantMessage(draft.parts(), "browser:page")


def test_markdown_comes_back_as_it_was_written():
    assert heard(ANSWER)[1].text == ANSWER


def test_text_streams_without_half_rendered_markup_or_calls():
    prose = "Some **bold** and `code`.\n\n```py\nif a:\n\tb\n```\n\nThen more."
    reply = f"{prose}\n\n{fenced('read', path='a')}"
    shown, message = heard(reply, [reply[:length] for length in range(len(reply))])
    assert (shown.rstrip(), message.text, len(message.calls)) == (prose, prose, 1)


@given(AWKWARD.map("".join), st.booleans())
def test_any_argument_survives_the_page(text, is_ascii):
    call = json.dumps({"name": "read", "arguments": {"path": text}}, ensure_ascii=is_ascii)
    [call] = heard(f"```\n<tool_call>\n{call}\n</tool_call>\n```")[1].calls
    assert (call.problem, json.loads(call.arguments)) == (None, {"path": text})


@pytest.mark.parametrize(("first_line", "margin"), [("", ""), ("", "> "), ("- a\n\n", "  ")])
@given(AWKWARD.map("".join))
def test_any_code_survives_the_page(first_line, margin, text):
    reply = f"{'`' * 200}\n{text}\n{'`' * 200}".replace("\n", f"\n{margin}")
    reply = f"{first_line}{margin}{reply}"
    assert rendered(heard(reply)[1].text) == rendered(reply)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<pre><code>\n\n a \n\n\n</code></pre>", "```\n\n\n a \n\n\n```"),
        ("<pre><code>a</code></pre><pre><code></code></pre>", "```\na\n```\n\n```\n```"),
        ("<table><tr><td><pre><code>a</code></pre></td></tr></table>", "| `a` |\n| --- |"),
    ],
)
def test_the_edges_of_code_are_kept(html, markdown):
    assert as_markdown(html) == markdown


@pytest.mark.parametrize(
    "reply",
    [
        f"```tool_call\n{READ}\n```",
        f"Now:\n\n~~~xml\n<tool_call>{READ}</tool_call>\n~~~",
        f"```py\nx\n```\n\n```\n<tool_call>\n{READ}\n```",
    ],
)
def test_a_call_in_a_final_code_block_runs(reply):
    assert [(call.name, call.problem) for call in heard(reply)[1].calls] == [("read", None)]


@pytest.mark.parametrize(
    "reply",
    [
        f"{fenced('read')}\n\nThat is how a call looks.",
        f"For example:\n\n````\n{fenced('read')}\n````",
        "> " + fenced("read").replace("\n", "\n> "),
        f"```json\n{READ}\n```",
    ],
)
def test_a_quoted_call_does_not_run(reply):
    assert heard(reply)[1].calls == []


@pytest.mark.parametrize(
    "reply",
    [
        f"<tool_call>\n{READ}\n</tool_call>",
        f"Now:\n\n{READ}",
        fenced("read")[:-25],
        "1. Read it:\n" + indent(fenced("read"), "   "),
        f"- Read it:\n  ```tool_call\n  {READ}\n  ```",
    ],
)
def test_a_call_that_the_page_may_have_changed_or_cut_is_refused(reply):
    [call] = heard(reply)[1].calls
    assert "did not run" in call.problem


@pytest.mark.parametrize(
    "reply",
    [
        f"{fenced('read', path='first')}\n\nAnd then:\n\n{fenced('read', path='second')}",
        f"```tool_call\n{READ}\n{READ}\n```",
        f"```\n<tool_call>{READ}</tool_call>\nthen\n<tool_call>{READ}</tool_call>\n```",
    ],
)
def test_no_call_is_dropped_in_silence(reply):
    [call] = heard(reply)[1].calls
    assert (call.name, "again" in call.problem) == ("read", True)
