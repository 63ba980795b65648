"""What passes the gateway, what does not, and what is metered."""

import json
import threading

import pytest
from models.server import DROP, SILENCE, Answer, Server, document, sse
from models.vendors import chat, chunk
from support.scripted_model import Say
from support.team_models import (
    PROVIDER_KEY,
    ask,
    chat_path,
    chat_request,
    enable_model,
    settled_usage,
)

PRICES = {"input_price": 10, "output_price": 100}
TEXT = [{"role": "user", "content": "Hello."}]
GEMINI = "v1beta/models/m:streamGenerateContent"
# For each kind of provider: its path, and the least that it takes.
PLAIN = {
    "anthropic": ("v1/messages", {"model": "m", "stream": True, "max_tokens": 9, "messages": TEXT}),
    "openai": ("responses", {"model": "m", "stream": True, "input": "Hello."}),
    "gemini": (GEMINI, {"contents": [{"parts": [{"text": "Hello."}]}]}),
    "openrouter": ("chat/completions", {"model": "m", "stream": True, "messages": TEXT}),
    "ollama": ("api/chat", {"model": "m", "stream": True, "messages": TEXT}),
}


def said(**part):
    return [{"role": "user", "content": [part]}]


NOT_PASSED = {
    "anthropic": [
        {"tools": [{"type": "web_search_20250305", "name": "web_search"}]},
        {"mcp_servers": []},
        {"container": "container_1"},
        {"speed": "fast"},
        {"cache_control": {"type": "ephemeral", "ttl": "1h"}},
        {"messages": said(type="image", source={"type": "file", "file_id": "file_1"})},
        {"messages": said(type="tool_result", content=[{"type": "document"}])},
        {"max_tokens": -1},
    ],
    "openai": [
        {"previous_response_id": "resp_1"},
        {"conversation": "conv_1"},
        {"background": True},
        {"service_tier": "priority"},
        {"tools": [{"type": "image_generation"}]},
        {"input": [{"type": "item_reference", "id": "msg_1"}]},
        {"input": [{"id": "msg_1"}]},
        {"input": [{"type": "reasoning", "id": "rs_1", "summary": []}]},
        {"input": said(type="input_image", file_id="file_1")},
        {"input": [{"type": "function_call_output", "output": [{"type": "input_file"}]}]},
    ],
    "gemini": [
        {"model": "models/dear"},
        {"cachedContent": "cachedContents/1"},
        {"cached_content": "cachedContents/1"},
        {"tools": [{"googleSearch": {}}]},
        {"generationConfig": {"candidateCount": 8}},
        {"contents": [{"parts": [{"fileData": {"fileUri": "files/1"}}]}]},
    ],
    "openrouter": [
        {"models": ["dear"]},
        {"plugins": [{"id": "web"}]},
        {"n": 8},
        {"stream": False},
        {"messages": [{"role": "user", "content": {"type": "file"}}]},
        {"messages": said(type="image_url", image_url={"url": "https://example.invalid/a.png"})},
    ],
    "ollama": [{"Model": "dear"}, {"keep_alive": -1}, {"options": {"num_predict": -1}}],
}


@pytest.fixture
def upstream():
    server = Server()
    yield server
    server.close()


@pytest.fixture
def priced(org, upstream):
    enable_model(org, upstream.url, **PRICES)


def test_a_reply_passes_byte_for_byte_and_is_charged_to_its_member(org, upstream, priced):
    answer = chat("Hello to you.")
    upstream.play(answer)

    reply = org.member.by_key().post(
        chat_path(org) + "?beta=1", json=chat_request(), headers={"OpenAI-Project": "other"}
    )

    assert reply.text == "".join(answer.chunks)
    [seen] = upstream.requests
    assert seen.path == "/chat/completions"
    assert seen.body == chat_request(stream_options={"include_usage": True})
    assert seen.headers["authorization"] == f"Bearer {PROVIDER_KEY}"
    assert "openai-project" not in seen.headers
    usage = settled_usage(org, org.member, 1)
    tokens = [usage[f"{kind}_tokens"] for kind in ("input", "cached_input", "output")]
    assert tokens == [1000, 600, 50]
    assert (usage["cost_usd"], usage["reserved_usd"]) == (pytest.approx(0.015), 0)
    assert [entry["model"] for entry in usage["models"]] == ["team:local/scripted"]
    assert org.admin.ok("GET", f"{org.api}/usage")["cost_usd"] == pytest.approx(0.015)
    members = org.admin.ok("GET", f"{org.api}/usage/members")["items"]
    assert {entry["email"]: entry["requests"] for entry in members} == {
        org.owner.email: 0,
        org.admin.email: 0,
        org.member.email: 1,
    }
    assert org.admin.ok("GET", f"{org.api}/usage?month=2001-01")["requests"] == 0


def test_text_arrives_while_the_model_is_still_writing(org, model):
    enable_model(org, model)
    model.play(Say("First words.", hold=(hold := threading.Event())))

    with org.member.stream("POST", chat_path(org), json=chat_request()) as reply:
        lines = reply.iter_lines()
        assert "First words." in next(lines)
        hold.set()
        assert "data: [DONE]" in lines


@pytest.mark.parametrize("kind", PLAIN)
def test_what_is_billed_apart_or_stored_at_the_provider_is_refused(org, upstream, kind):
    upstream.pages["/api/show"] = document({})
    enable_model(org, upstream.url, kind, "m")
    path, plain = PLAIN[kind]

    for more in NOT_PASSED[kind]:
        reply = org.member.post(f"{org.api}/gateway/local/{path}", json=plain | more)
        assert reply.status_code == 400, more

    assert not upstream.requests
    org.member.post(f"{org.api}/gateway/local/{path}", json=plain)
    [seen] = upstream.requests
    assert seen.body.get("store") is (False if kind == "openai" else None)


def test_only_enabled_models_and_the_path_of_replies_are_reached(team, org, upstream):
    enable_model(org, upstream.url, "gemini", "m", "google")
    enable_model(org, upstream.url)
    stranger = team.organization()
    gemini, anthropic = PLAIN["gemini"][1], PLAIN["anthropic"][1] | {"model": "scripted"}

    for path, body in [
        ("local/chat/completions", chat_request(model="dear")),
        ("local/chat/completions", chat_request(model="scripted:online")),
        ("local/chat/completions", chat_request(model="scripted\0")),
        ("local/embeddings", chat_request()),
        ("local/chat/completions/%2e%2e/files", chat_request()),
        ("local/v1/messages", anthropic),
        ("other/chat/completions", chat_request()),
        ("google/v1beta/models/dear:streamGenerateContent", gemini),
        ("google/v1beta/models/m:batchGenerateContent", gemini),
    ]:
        assert org.member.post(f"{org.api}/gateway/{path}", json=body).status_code == 404, path
    assert ask(stranger, stranger.owner).status_code == 404
    org.admin.ok("PATCH", f"{org.api}/providers/local", {"enabled": False})
    assert ask(org, org.member).status_code == 404

    assert not upstream.requests


def test_a_model_that_is_named_twice_reaches_the_provider_once(org, upstream, priced):
    twice = '{"model": "dear", ' + json.dumps(chat_request())[1:]

    org.member.post(chat_path(org), content=twice)

    assert b"dear" not in upstream.requests[0].raw


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b'{"messages": ' + b"[" * 100_000])
def test_what_is_not_a_request_is_refused(org, body):
    assert org.member.post(chat_path(org), content=body).status_code == 400


def test_a_long_chat_is_not_held_to_the_limit_of_other_routes(org, upstream, priced):
    upstream.play(chat("Read."))
    messages = [{"role": "user", "content": "x" * 3_000_000}]

    assert ask(org, org.member, messages=messages).status_code == 200
    assert upstream.requests[0].body["messages"] == messages


def test_the_key_is_in_no_error_that_a_member_gets(team, org, upstream, priced):
    echo = {"error": {"message": f"Bad request by {PROVIDER_KEY}"}}
    event = f"data: {json.dumps(echo)}\n\n"
    middle = event.index(PROVIDER_KEY) + 8
    answers = [
        document(echo, 400),
        Answer([json.dumps(echo).replace("/", "\\/")], 500),
        document({"error": {"message": f"Wrong key: sk-***{PROVIDER_KEY[-10:]}"}}, 401),
        Answer([*sse(chunk(content="So")).chunks, event[:middle], event[middle:-1], "\n"]),
        Answer([json.dumps(echo, indent=1).replace("\n", "\n\n")]),
        Answer([], 307, {"Location": f"{upstream.url}/{PROVIDER_KEY}"}),
    ]
    upstream.play(*answers)

    replies = [ask(org, org.member) for _ in answers]

    assert [reply.status_code for reply in replies] == [400, 500, 424, 200, 200, 424]
    assert "Bad request by [hidden]" in replies[3].text
    assert "refused the organization's key" in replies[2].text
    assert PROVIDER_KEY[-10:] not in "".join(reply.text for reply in replies) + team.log
    assert len(upstream.requests) == len(answers)


def test_a_good_reply_keeps_a_word_that_is_also_the_key(org, upstream, priced):
    org.admin.ok("PATCH", f"{org.api}/providers/local", {"key": "EMPTY"})
    upstream.play(chat("EMPTY = []      "))

    assert "EMPTY = " in ask(org, org.member).text


def test_a_refusal_by_the_provider_keeps_its_wait_and_costs_nothing(org, upstream, priced):
    upstream.play(document({"error": {"message": "Slow down"}}, 429, Retry_After="7"))

    reply = ask(org, org.member)

    assert (reply.status_code, reply.headers["Retry-After"]) == (429, "7")
    usage = settled_usage(org, org.member, 1)
    assert (usage["failed_requests"], usage["spent_usd"], usage["reserved_usd"]) == (1, 0, 0)


@pytest.mark.parametrize("answer", [sse(chunk(content="Half a rep"), DROP), DROP])
def test_a_reply_that_breaks_off_is_charged_at_the_most_it_can_have_cost(
    org, upstream, priced, answer
):
    upstream.play(answer)

    assert "[DONE]" not in ask(org, org.member, max_tokens=300).text

    usage = settled_usage(org, org.member, 1)
    assert (usage["unresolved_requests"], usage["reserved_usd"]) == (1, 0)
    assert usage["spent_usd"] == usage["unresolved_usd"] == pytest.approx(0.041, abs=0.001)


def test_a_member_who_hangs_up_ends_the_request_and_pays_for_it(org, upstream, priced):
    upstream.play(sse(chunk(content="A long story"), SILENCE))

    with org.member.stream("POST", chat_path(org), json=chat_request()) as reply:
        lines = reply.iter_lines()
        assert "A long story" in next(lines)
        assert org.member.ok("GET", f"{org.api}/usage/me")["reserved_usd"] > 0

    assert upstream.hung_up.wait(60)
    usage = settled_usage(org, org.member, 1)
    assert usage["output_tokens"] > 0 and usage["spent_usd"] > 0
    assert usage["reserved_usd"] == 0


def test_an_unknown_price_shows_as_unknown(org, model):
    enable_model(org, model)

    assert ask(org, org.member).status_code == 200

    usage = settled_usage(org, org.member, 1)
    assert (usage["cost_usd"], usage["unpriced_requests"], usage["input_tokens"]) == (None, 1, 100)
