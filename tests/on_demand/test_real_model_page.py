"""llama.cpp's own page in a plain Chromium, with a real model and with a scripted one."""

import urllib.request

import pytest
from support.chat_pages.browser import connector_browser
from support.chat_pages.gradio_site import fenced_call
from support.real_model import servers
from support.scripted_model import Fail, Say
from support.web import Site, reply

pytestmark = [pytest.mark.on_demand, pytest.mark.timeout(1800)]


def test_a_real_model_answers_twice_in_one_page_conversation(model, tmp_path):
    with (
        servers.llama_server(tmp_path, tools=False) as url,
        connector_browser(tmp_path.resolve(), model) as (project, browser),
    ):
        with browser.user() as user:
            user.pair(project, "llama.cpp", url)
        first = project.run(prompt="What is the capital of France? Answer in one word.")
        assert first["status"] == "done", first
        second = project.run(prompt="And of Italy? Answer in one word.", options=["--continue"])
        assert second["status"] == "done", second
        with browser.user() as user:
            shown = user.tab(url).locator(".agentic-content").all_inner_texts()
            asked = user.tab(url).get_by_label("User message with actions").all_inner_texts()

    assert [("France" in text, "Italy" in text) for text in asked] == [(True, False), (False, True)]
    # A model this small may be wrong, but its answers must be what the page shows.
    assert first["text"] and second["text"]
    assert [text.strip() for text in shown] == [first["text"], second["text"]]


def relay(url):
    def send(handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0))) or None
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = direct.open(url, body)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            reply(response.read(), response.status, response.headers["Content-Type"])(handler)

    return send


class ScriptedBehindThePage:
    def __init__(self, server, model):
        self._server, self._model = server, model.url.removesuffix("/v1")

    def get(self, path, _default):
        return relay((self._model if path == "/v1/chat/completions" else self._server) + path)


def test_code_keeps_its_tabs_and_reasoning_stays_behind(model, tmp_path):
    code = f'def fence():\n\treturn "```"  \n\n\n\t\tlong = "{"*a* <b> " * 600}"\n'
    written = f"Here:\n\n````python\n{code}````\n\nThe end."
    with (
        servers.llama_server(tmp_path, tools=False) as url,
        Site() as site,
        connector_browser(tmp_path.resolve(), model) as (project, browser),
    ):
        site.pages = ScriptedBehindThePage(url, model)
        with browser.user() as user:
            user.pair(project, "llama.cpp", site.url)

        write = fenced_call("write_file", path="a.py", content=code)
        result = project.run(write, Say(written, thought="Let me think."))
        assert result["text"] == written, result
        assert project.read("a.py") == code.encode()
        limited = project.run(Fail(429, "Rate limit exceeded"), options=["--continue"])

    assert "usage limit" in limited["reason"]
    assert [len(request["messages"]) for request in model.requests] == [1, 3, 5]
