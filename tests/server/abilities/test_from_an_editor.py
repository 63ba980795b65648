from contextlib import closing

import pytest
from support.acp_client import AcpClient
from support.hosted import HostedChat
from support.linking import Linked
from support.scripted_model import call

REPORT = call("send_file", path="report.csv", content="a,b\n")


@pytest.fixture
def linked(project, org):
    return Linked(project, org)


def test_the_cli_shows_a_sent_file_as_a_link_and_memory_is_the_same(linked, org, model):
    model.play(call("remember", text="I like commas."))
    HostedChat(org, linked.agent).ask("Note this.")
    model.play(REPORT)
    done = linked.project.cli("run", "--agent", "Helper", "Report.")
    about, link = done.stderr.partition("File: ")[2].split("\n")[:2]
    assert about == "report.csv (4 bytes, scanned)"
    assert org.member.by_key().get(link.strip()).text == "a,b\n"
    system_prompt = model.requests[-1]["messages"][0]["content"]
    assert "I like commas." in system_prompt and "/workspace" not in system_prompt


def test_a_file_of_the_users_machine_cannot_be_sent(linked, model):
    linked.project.write("local.txt", "local")
    linked.run(call("send_file", path="local.txt"))
    assert "the workspace on the server has no such file" in model.results[0]


def test_an_acp_editor_gets_a_resource_link(linked, org, model):
    assert linked.project.cli("account", "agent", "Helper").returncode == 0
    model.play(REPORT)
    with closing(AcpClient(linked.project)) as editor:
        editor.initialize()
        editor.prompt(editor.new(), "Report.")
        blocks = [update["content"] for update in editor.updates("agent_message_chunk")]
    [link] = (block for block in blocks if block["type"] == "resource_link")
    assert (link["name"], org.member.get(link["uri"]).text) == ("report.csv", "a,b\n")
