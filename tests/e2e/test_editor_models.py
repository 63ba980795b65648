"""`vscode.lm` in both directions, with the neighbour extension at the other end."""

import json
import re

import pytest
from playwright.sync_api import expect
from support.neighbour_models import ASSISTANT, HOLD, USER, Neighbour, offer, text, tool_call
from support.pictures import png
from support.scripted_model import Say, call

pytestmark = pytest.mark.e2e

SECRET = "walrus-7c1e9a4b2d6f"


@pytest.fixture
def neighbour(chat, workspace):
    made = Neighbour(
        workspace,
        offer("able", images=True),
        offer("plain", tools=False),
        offer("guarded", needs_consent=True),
    )
    yield made
    made.close()
    # The view keeps its list until the menu is next opened, where other tests would see it.
    # The menu must stay open although the entry with the focus leaves it.
    chat.menu("Model").click()
    menu = chat.frame.get_by_role("menu")
    expect(menu).to_contain_text("openai-compatible")
    expect(menu.locator(".heading", has_text="vscode")).to_have_count(0)
    menu.locator("button", has_text="Default").first.click()
    expect(chat.menu("Model")).to_have_text("scripted")


def test_a_model_from_the_picker_completes_a_task_with_tool_calls(
    chat, neighbour, workspace, tmp_path
):
    workspace.write("lm_sum.sh", "echo $((2 - 2))\n")
    chat.menu("Model").click()
    menu = chat.frame.get_by_role("menu")
    expect(menu).to_contain_text("neighbour/able")
    expect(menu).not_to_contain_text("handrail/")
    chat.window.page.screenshot(path=tmp_path / "picker.png")
    menu.locator("button", has_text="neighbour/able").click()
    expect(chat.menu("Model")).to_have_text("neighbour/able")
    read = tool_call("read_file", path="lm_sum.sh")
    neighbour.play(
        [text("I will look."), read],
        [tool_call("edit_file", path="lm_sum.sh", old_text="-", new_text="+")],
        [tool_call("run", command="sh lm_sum.sh")],
        [text("It adds \ud83d"), text("\ude00 now.")],
    )
    chat.paste(images={"red.png": png(200, 0, 0)})
    expect(chat.frame.get_by_role("list", name="Images").get_by_role("img")).to_have_count(1)
    chat.send("Make it add.")
    chat.answer("Approve", "lm_sum.sh")
    chat.answer("Approve", "sh lm_sum.sh")
    expect(chat.result()).to_contain_text("tokens (estimated)")
    expect(chat.transcript).to_contain_text("It adds 😀 now.")
    assert workspace.read("lm_sum.sh") == b"echo $((2 + 2))\n"
    last = neighbour.noted("requests")[-1]
    prompt, asked, answered, *_, ran = last["messages"]
    assert "edit_file" in last["tools"] and not workspace.model.requests
    assert any(part.get("type") == "image/png" for part in prompt["content"])
    assert asked == {"role": ASSISTANT, "content": [text("I will look."), read]}
    assert answered["content"][0]["answers"] == read["id"]
    assert re.search(r"^4$", ran["content"][0]["content"][0]["text"], re.MULTILINE)


def test_the_cli_uses_the_window_and_a_model_without_tools_writes_its_calls(neighbour, workspace):
    workspace.write("lm_note.txt", "the heron\n")
    written = json.dumps({"name": "read_file", "arguments": {"path": "lm_note.txt"}})
    neighbour.play([text(f"<tool_call>\n{written}\n</tool_call>")], [text("A heron.")])
    result = workspace.run(options=["--model", "vscode:neighbour/plain"])
    assert (result["status"], result["text"], result["estimated"]) == ("done", "A heron.", True)
    last = neighbour.noted("requests")[-1]
    assert last["tools"] == [] and "the heron" in last["messages"][-1]["content"][0]["text"]


def test_consent_quota_and_stopping(chat, neighbour):
    chat.pick("Model", "neighbour/guarded")
    expect(chat.menu("Model")).to_have_text("neighbour/guarded")
    neighbour.play([{"fail": "Blocked", "message": "No credits left"}], [text("Half of"), HOLD])
    chat.send()
    expect(chat.dialog).to_contain_text("Handrail sends it your task")
    chat.confirm("Cancel")
    expect(chat.result("Paused")).to_contain_text("not allowed to use vscode:neighbour/guarded")
    assert not neighbour.noted("requests")
    chat.button("Resume").click()
    chat.confirm("Allow")
    expect(chat.result("Paused", 2)).to_contain_text("quota is used up: No credits left")
    chat.button("Resume").click()
    expect(chat.transcript).to_contain_text("Half of")
    chat.button("Stop").click()
    chat.result("Stopped", 3)


def test_another_extension_needs_consent_and_its_request_is_redacted(
    chat, neighbour, window, workspace, configure, tmp_path, request
):
    def answer():
        window.wait_for(lambda: neighbour.noted("answers"), "the answer")
        return neighbour.noted("answers")[0]

    request.addfinalizer(workspace.write("lm.env", f"API_TOKEN={SECRET}\n").unlink)
    earlier = tool_call("weather", city="Oslo")
    messages = [
        {"role": USER, "content": [text(f"My token is {SECRET}.")]},
        {"role": ASSISTANT, "content": [earlier]},
        {"role": USER, "content": [{"answers": earlier["id"], "content": [text("Snow")]}]},
    ]
    tools = [{"name": "weather", "description": "Tells the weather."}]
    neighbour.prepare_question({"vendor": "handrail", "id": "default"}, messages, tools)
    workspace.model.play(Say("And Rome?", [call("weather", city="Rome")]))
    window.run_command("Neighbour: Ask a Model")
    expect(chat.dialog).to_contain_text("Let the extension tests.neighbour use Handrail's models?")
    window.page.screenshot(path=tmp_path / "consent.png")
    assert not workspace.model.requests
    chat.confirm("Allow")
    *words, made = answer()["parts"]
    assert "".join(part["text"] for part in words) == "And Rome?"
    assert (made["name"], made["input"]) == ("weather", {"city": "Rome"})
    assert workspace.model.results == ["Snow"]
    assert "My token is" in (sent := json.dumps(workspace.model.requests)) and SECRET not in sent

    configure({"window.title": "without consent"})
    expect(window.page).to_have_title(re.compile("without consent"))
    neighbour.prepare_question({"vendor": "handrail", "id": "default"}, messages[:1])
    window.run_command("Neighbour: Ask a Model")
    chat.confirm("Cancel")
    assert answer()["code"] == "NoPermissions" and len(workspace.model.requests) == 1
