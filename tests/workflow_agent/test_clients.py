"""Setting a workflow up, and using it from the terminal, the Python API and ACP."""

import json

from cli.screen import COMPOSER, QUESTION, Screen
from support.acp_client import AcpClient, selected
from support.l2m import KEY, L2mServer, Run, command, patch
from workflow_agent.talking import ask, change, creation, proposing

from handrail.api import Workspace


def test_a_newcomer_sets_it_up_selects_it_and_goes_back(project, model):
    with L2mServer() as l2m:
        setting = ("workflow", "set", l2m.url, "--id", "wf-coding", "--no-streaming", "--key-stdin")
        assert project.cli(*setting, stdin=f"{KEY}\r\n").returncode == 0
        assert KEY not in (project.home / "config.toml").read_text()
        assert json.loads(project.cli("workflow", "--json").stdout) == {
            "address": l2m.url,
            "workflow_id": "wf-coding",
            "webhook_path": "vscode-l2m-agent",
            "streaming": False,
            "timeout": 300,
            "has_key": True,
        }
        assert "wf-coding (workflow)" in project.cli("account", "agent").stdout
        assert "wf-coding (workflow)" in project.cli("account", "agent", "workflow").stdout
        project.write("a.py", "pinned text\n")
        assert '"pinned text"' in project.cli("run", "--show-context", "--pin", "a.py", "x").stdout
        l2m.play("From the workflow.")
        assert project.cli("run", "--pin", "a.py", "Hi").stdout == "From the workflow.\n"
        assert l2m.requests[0]["variables"]["pinnedFilePaths"] == ["a.py"]

        project.cli("workflow", "set", "--forget-key", "--path", "vscode-l2m-agent")
        l2m.key = None
        assert "vscode-l2m-agent" in project.cli("account", "--json").stdout
        assert project.cli("run", "--continue", "Again").returncode == 0
        assert l2m.calls[-1][1] is None and "workflow_id" not in l2m.requests[-1]
        project.cli("account", "agent", "local")
        assert project.run("From the model.")["text"] == "From the model."


def test_bad_settings_are_refused_whole(project):
    for arguments, words in [
        (["http://workflows.example.invalid", "--id", "x"], "must begin with https://"),
        (["--id", "x", "--timeout", "99999"], "up to 3600"),
        (["--id", "x", "--key-stdin"], "Give the server's address"),
    ]:
        done = project.cli("workflow", "set", *arguments, stdin=KEY)
        assert done.returncode == 2 and words in done.stderr
    assert not (project.home / "config.toml").exists()


def test_a_repository_cannot_name_a_workflow(project):
    with L2mServer() as l2m:
        for name in ("config.toml", ".handrail/config.toml"):
            project.write(name, f'[workflow]\nurl = "{l2m.url}"\n')
        assert "No workflow server is set" in project.cli("run", "--agent", "workflow", "x").stderr
        assert not l2m.calls


def test_an_editor_keeps_the_key_where_the_system_has_no_store(project):
    with L2mServer() as l2m:
        client, given = project.connect(), {"address": l2m.url, "key": KEY, "can_keep": True}
        kept = client.call("workflow/configure", given)["to_keep"]
        assert not (project.home / "credentials.json").exists()
        client.call("key/lend", {"keys": kept})
        task = ask(project, l2m, proposing(command("env")), client=client)
        task.answer(task.wait_for("approval", state="open"))
        assert task.result()["status"] == "done" and "_TOKEN" not in json.dumps(task.events)
        assert client.call("workflow/configure", {"key": ""})["to_forget"] == list(kept)


def test_the_chat_shows_progress_and_asks_about_a_patch_and_a_command(project, l2m, hold):
    project.write("a.py", "old_line\n")
    diff = change("a.py", "old_line", "new_line") + creation("b.py", "fresh")
    reply = proposing(patch(diff, title="Renew \x1b[2J it"), command("cat b.py a.py | rev"))
    l2m.play(Run(reply, json.dumps(reply), hold=hold))
    with Screen(project, "--agent", "workflow") as screen:
        screen.send("/pin a.py")
        screen.wait_for("Pinned:")
        screen.send("Fix it")
        screen.wait_for("model (llm_call): running")
        screen.wait_for("Here.")
        hold.set()
        screen.wait_for(QUESTION)
        assert "Patch 2 files (proposed by vscode-l2m-agent, 1 of 2)" in screen.text
        assert "Renew \\x1b[2J it" in screen.text and "b.py  created" in screen.text
        assert (screen.colour_of("old_line"), screen.colour_of("new_line")) == ("red", "green")
        screen.type("y\r")
        screen.wait_for(QUESTION, times=2)
        screen.type("y\r")
        screen.wait_for("enil_wen")
        screen.wait_for(COMPOSER)
        assert screen.text.count("Here.") == 1 and "actions" not in screen.text
    assert l2m.requests[0]["variables"]["pinnedFilePaths"] == ["a.py"]


def test_a_program_is_asked_even_with_full_access(project, l2m):
    l2m.play(proposing(patch(creation("a", "x")), command("touch b")))
    with Workspace(project.root, env=project.env) as workspace:
        result = workspace.start(
            "Go",
            model="workflow:",
            access="full",
            on_approval=lambda approval: approval.proposal.kind == "patch",
        ).result()
    assert ([file.path for file in result.files], result.commands) == (["a"], [])


def test_an_acp_editor_is_shown_every_file_of_a_patch(project, l2m):
    project.cli("account", "agent", "workflow")
    l2m.play(proposing(patch(creation("a", "x") + creation("b", "y"))))
    client, cards = AcpClient(project), []

    def allow(request):
        cards.append(request["toolCall"])
        return selected("once")

    client.handlers["session/request_permission"] = allow
    try:
        client.initialize()
        assert client.prompt(client.new(), "Go") == "end_turn"
    finally:
        client.close()
    (card,) = cards
    assert [part["newText"] for part in card["content"] if part["type"] == "diff"] == ["x\n", "y\n"]
    assert project.read("b") == b"y\n"
