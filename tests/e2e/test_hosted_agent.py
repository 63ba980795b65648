"""What a hosted agent does on the server, as VS Code shows it."""

from contextlib import closing

import pytest
from playwright.sync_api import expect
from support.hosted import make_agent
from support.scripted_model import call
from support.vscode_looks import faults_of

pytestmark = pytest.mark.e2e


@pytest.fixture
def selected_in_a_terminal(workspace, org, configure, signed_out_again):
    def engine():
        with closing(workspace.connect()) as client:
            return client.status["pid"]

    agent, before = make_agent(org, workspace.model), engine()
    org.admin.ok("PUT", f"{org.api}/agents/{agent}/editor-access", {"confirm": True})
    workspace.cli("login", org.team.url, "--key-stdin", stdin=org.member.key).check_returncode()
    workspace.cli("account", "agent", "Helper").check_returncode()
    assert engine() == before
    yield
    workspace.cli("logout").check_returncode()


def test_a_sent_file_shows_as_a_link(
    chat, workspace, org, configure, selected_in_a_terminal, tmp_path
):
    workspace.model.play(
        call("remember", text="Reports are in CSV."),
        call("send_file", path="<b>report.csv", content="a,b\n"),
        "Here it is.",
    )
    expect(chat.agent).to_have_text("Helper")
    chat.send("Send me the report.")
    chat.result()
    link = chat.frame.get_by_role("link", name="<b>report.csv")
    expect(chat.transcript).to_contain_text("4 bytes, not scanned for viruses")
    assert org.member.get(link.get_attribute("href")).text == "a,b\n"
    assert faults_of(lambda: ["hosted"], chat, configure, tmp_path) == []
