"""A hosted agent at work in the folder that VS Code has open."""

import subprocess

import pytest
from playwright.sync_api import expect
from support.hosted import make_agent
from support.scripted_model import Say, call
from support.vscode_chat import config_restored
from support.vscode_looks import faults_of

pytestmark = pytest.mark.e2e


@pytest.fixture
def switch(chat, installed, workspace, org):
    """Of an agent that is selected for the folder."""
    path = f"{org.api}/agents/{make_agent(org, workspace.model)}/editor-access"
    org.admin.ok("PUT", path, {"confirm": True})

    def handrail(*arguments, stdin=""):
        """The installed one: another build would replace the window's engine."""
        where = {"cwd": workspace.root, "env": workspace.env}
        subprocess.run([installed, *arguments], input=stdin, text=True, check=True, **where)

    with config_restored(workspace):
        handrail("login", org.team.url, "--key-stdin", stdin=org.member.key)
        handrail("account", "agent", "Helper")
        yield path
        handrail("account", "agent", "local")
        handrail("logout")
    chat.start_afresh()


def test_it_works_as_a_local_one_does_until_its_access_is_turned_off(
    chat, window, workspace, org, configure, switch, tmp_path
):
    workspace.write("hosted.txt", "before\n")
    workspace.model.play(
        Say("I will read it first.", [call("read_file", path="hosted.txt")]),
        call("edit_file", path="hosted.txt", old_text="before", new_text="after"),
        call("run", command="cat hosted.txt"),
        call("remember", text="The word is after."),
        "It now says **after**.",
        call("write_file", path="hosted-too.txt", content="never\n"),
        "I no longer have your editor.",
    )
    expect(chat.button("Agent: Helper")).to_be_visible()
    chat.send("Change the word.")
    expect(chat.approval).to_contain_text("after")
    window.page.screenshot(path=tmp_path / "approval.png")
    chat.answer("Approve", showing="after")
    chat.answer("Approve", showing="cat hosted.txt")
    expect(chat.result()).to_contain_text("hosted.txt")
    assert workspace.read("hosted.txt") == b"after\n"
    assert faults_of(lambda: ["hosted"], chat, configure, tmp_path) == []

    chat.send("Add a file.")
    expect(chat.button("Approve")).to_be_visible()
    org.admin.ok("DELETE", switch)
    chat.result(number=2)
    expect(chat.transcript).to_contain_text("Editor access was turned off")
    expect(chat.button("Approve")).to_have_count(0)
    assert not (workspace.root / "hosted-too.txt").exists()
    window.close_editors()


def test_a_sent_file_shows_as_a_link(chat, window, workspace, org, switch, tmp_path):
    workspace.model.play(call("send_file", path="<b>report.csv", content="a,b\n"), "Here it is.")
    expect(chat.button("Agent: Helper")).to_be_visible()
    chat.send("Send me the report.")
    chat.result()
    link = chat.frame.get_by_role("link", name="<b>report.csv")
    expect(chat.transcript).to_contain_text("4 bytes, not scanned for viruses")
    window.page.screenshot(path=tmp_path / "file.png")
    assert org.member.get(link.get_attribute("href")).text == "a,b\n"
