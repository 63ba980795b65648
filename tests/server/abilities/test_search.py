import pytest
from support.abilities import Searx
from support.scripted_model import call
from support.team_models import PROVIDER_KEY


def test_results_are_few_and_short(agent, searx):
    result = {"url": "https://example.com/", "title": "A\ntitle", "content": "word " * 5000}
    searx.reply = (200, {"results": [{**result, "content": None}, *[result] * 40]}, {})
    [told] = agent.use(call("web_search", query="a&b=ü", page=2), read_only=True)
    assert searx.queries[-1] == {"q": "a&b=ü", "format": "json", "pageno": "2"}
    assert told.count("A title\nhttps://example.com/\n") == 10 and len(told) < 6000


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((403, b"", {}), "search.formats"),
        ((200, b"<html>", {}), "not SearXNG's JSON"),
        ((200, b" " * 5_000_000, {}), "too long"),
        ((200, {"results": [], "unresponsive_engines": [["a", "timeout"]]}, {}), "engines failed"),
    ],
    ids=["json is off", "html", "huge", "engines down"],
)
def test_a_failure_is_told_as_one(agent, searx, reply, cause):
    searx.reply = reply
    assert cause in agent.use(call("web_search", query="x"))[0]
    assert agent.chat.items("tool")[0]["status"] == "failed"


def test_a_redirect_to_a_private_address_is_not_followed(agent, searx):
    with Searx("127.0.0.2") as forbidden:
        searx.reply = (302, b"", {"Location": forbidden.url})
        assert "not a public address" in agent.use(call("web_search", query="x"))[0]
        assert not forbidden.queries


def test_nothing_is_sent_with_a_secret_or_when_it_is_switched_off(agent, searx):
    before = len(searx.queries)
    assert "holds a secret" in agent.use(call("web_search", query=f"what is {PROVIDER_KEY}"))[0]
    agent.switch(searches_web=False)
    assert "no such tool" in agent.use(call("web_search", query="x"))[0]
    assert len(searx.queries) == before
