"""A real model answers through llama.cpp's own page, in a plain Chromium."""

import pytest
from support.chat_pages.browser import connector_browser
from support.real_model import servers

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

    assert "Paris" in first["text"]
    assert "Rome" in second["text"]
    assert [text.strip() for text in shown] == [first["text"], second["text"]]
