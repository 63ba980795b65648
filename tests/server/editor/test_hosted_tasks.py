"""A hosted agent at work in the user's folder, through the real CLI, engine and server."""

import base64
import json

from cli.screen import QUESTION, Screen
from support.linking import Linked, shown
from support.pictures import png
from support.scripted_model import Say, call

KEY = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
SIX = {"read_file", "list_files", "search_files", "edit_file", "write_file", "run"}


def offered(model):
    return {tool["function"]["name"] for tool in model.requests[-1]["tools"]}


def test_it_edits_and_runs_here_with_approvals_a_result_card_and_undo(project, org, model):
    linked = Linked(project, org, instructions="Answer like a pirate.")
    project.write("a.py", b"x = 1\r\n")
    task = linked.start(
        Say("Looking.", [call("read_file", path="a.py"), call("list_files")]),
        call("edit_file", path="a.py", old_text="x = 1", new_text="x = 2"),
        call("run", command="cat a.py > copy.txt"),
        call("run", command="touch declined"),
        "Changed it.",
        prompt="Raise x.",
    )
    edit = task.wait_for("approval", state="open")
    assert "+x = 2" in edit["diff"] and project.read("a.py") == b"x = 1\r\n"
    task.answer(edit)
    task.answer(task.wait_for("approval", state="open"))
    task.answer(task.wait_for("approval", state="open"), approve=False)
    result = task.result()
    assert (result["status"], result["text"]) == ("done", "Changed it.")
    assert [file["path"] for file in result["files"]] == ["a.py", "copy.txt"]
    assert [(c["command"], c["exit_code"]) for c in result["commands"]] == [
        ("cat a.py > copy.txt", 0)
    ]
    assert result["usage"]["input_tokens"] == 500
    assert project.read("copy.txt") == b"x = 2\r\n" and not (project.root / "declined").exists()
    assert model.results[0] == "1|x = 1" and "declined" in model.results[-1]
    assert "Answer like a pirate." in model.requests[0]["messages"][0]["content"]
    assert offered(model) >= SIX and "job" not in offered(model)
    assert [item["text"] for item in shown(task, "answer")] == ["Looking.", "Changed it."]

    portal = linked.in_portal()
    steps = [(item["title"], item["status"]) for item in portal.items("tool")]
    assert steps == [(item["title"], item["status"]) for item in shown(task, "tool")]
    assert len(steps) == 5 and [item["text"] for item in portal.items("prompt")] == ["Raise x."]

    assert project.cli("undo").returncode == 0
    assert project.read("a.py") == b"x = 1\r\n" and not (project.root / "copy.txt").exists()
    assert project.run("Fine.", access="ask", options=["--continue"])["text"] == "Fine."
    history = json.dumps(model.requests[-1]["messages"])
    assert history.count("Raise x.") == 1 and "The user undid changes" in history


def test_text_streams_and_the_agent_keeps_its_own_tools(linked, org, hold):
    own = [call("remember", text="They like tabs."), call("send_file", path="a.txt", content="hi")]
    task = linked.start(Say("Thinking aloud", own, hold=hold), "Done.")
    streaming = task.wait_for("answer", streaming=True)
    while "aloud" not in json.dumps(task.events):
        task.events.append(task.client.next_event())
    hold.set()
    assert task.wait_for("answer", streaming=False)["id"] == streaming["id"]
    task.result()
    steps = [(tool["title"][:15], tool["kind"], tool["status"]) for tool in shown(task, "tool")]
    assert steps == [("On the server: ", "other", "done")] * 2
    (file,) = shown(task, "file")
    assert (file["name"], file["scan"]) == ("a.txt", "unscanned")
    assert org.member.get(file["url"]).text == "hi"
    notes = org.member.ok("GET", f"{org.api}/agents/{linked.agent}/memories")["items"]
    assert [note["text"] for note in notes] == ["They like tabs."]


def test_the_selected_agent_answers_unless_a_model_is_named(project, org, model):
    local = ["--model", project.env["HANDRAIL_MODEL"], "--base-url", model.url]
    linked = Linked(project, org)
    assert project.cli("account", "agent", "Helper").returncode == 0
    hosted = project.run("From afar.", access="ask")
    own = project.run("From here.", access="ask", options=local)
    assert [item["text"] for item in linked.in_portal().items("answer")] == ["From afar."]
    for chat, options in ((hosted, local), (own, ["--agent", "Helper"])):
        done = project.cli("run", "--chat", chat["chat"], *options, "More.")
        assert done.returncode == 2 and "keeps to one agent" in done.stderr
    assert "has its own model" in project.cli("run", "--agent", "Helper", *local, "x").stderr
    assert "cannot be held" in project.cli("run", "--max-cost", "1", "x").stderr
    assert "use one of: Helper" in project.cli("run", "--agent", "Nobody", "x").stderr
    assert "server compacts" in project.cli("chats", "compact", hosted["chat"]).stderr
    assert len(model.requests) == 2

    model.play(call("write_file", path="made.txt", content="x"), "Made it.")
    with Screen(project) as screen:
        screen.send("Make it.")
        screen.wait_for(QUESTION)
        screen.type("y\r")
        screen.wait_for("Made it.")
    assert "agent:Helper · access: ask" in screen.text and project.read("made.txt") == b"x"


def test_it_gets_ask_access_unless_the_settings_say_more(linked, project):
    write = call("write_file", path="made.txt", content="x")
    linked.run(write, access="full")
    assert not (project.root / "made.txt").exists()
    assert "agent_access" in project.cli("run", "--continue", "--access", "auto", "x").stderr
    linked.configure('agent_access = "auto"')
    linked.run(write, call("run", command="touch other"), access="full")
    assert project.read("made.txt") == b"x" and not (project.root / "other").exists()


def test_a_read_only_chat_is_offered_only_reading(linked, project, model):
    project.write("a.txt", "text\n")
    write = call("write_file", path="b.txt", content="x")
    linked.run([call("search_files", pattern="text"), write], access="read-only")
    assert offered(model) & SIX == {"read_file", "list_files", "search_files"}
    assert "a.txt" in model.results[0] and "no such tool" in model.results[1]
    assert not (project.root / "b.txt").exists()


def test_secrets_and_excluded_files_never_reach_the_server(linked, project, org, model):
    project.write(".env", "PASSWORD=very-private-value\n")
    project.write("config.py", f'TOKEN = "{KEY}"\nOTHER = "very-private-value"\n')
    project.write("AGENTS.md", "Use tabs. Never print very-private-value.\n")
    project.write("mine.txt", org.member.key)
    reads = [call("read_file", path=path) for path in (".env", "config.py", "mine.txt")]
    linked.run(reads, prompt="Why does very-private-value fail?")
    sent = json.dumps([model.requests, linked.in_portal().items()])
    assert "Use tabs." in sent and "excluded" in model.results[0] and "TOKEN" in model.results[1]
    assert not any(secret in sent for secret in ("very-private-value", KEY, org.member.key))


def test_nothing_is_sent_from_a_folder_that_is_local_only(linked, project, org):
    linked.configure(f'[routing.workspaces."{project.root}"]\nlocal_only = true')
    done = project.cli("run", "--agent", "Helper", "Look.")
    assert done.returncode == 2 and "local_only" in done.stderr
    assert org.member.ok("GET", f"{org.api}/chats")["items"] == []


def test_images_and_odd_bytes_pass_in_both_directions(linked, project, model):
    project.write("shot.png", png(1, 2, 3))
    project.write("odd.txt", "a\u2028b 🙂\n")
    linked.configure('agent_access = "full"')
    steps = [call("read_file", path="shot.png"), call("read_file", path="odd.txt")]
    steps.append(call("run", command=r"printf 'x\000y\351'"))
    result = linked.run(steps, "a\u2028b 🙂", access="full", options=["--image", "shot.png"])
    assert (result["status"], result["text"]) == ("done", "a\u2028b 🙂")
    assert json.dumps(model.requests[-1]).count(base64.b64encode(png(1, 2, 3)).decode()) == 2
    assert model.results[1] == "1|a\u2028b 🙂" and "[exit 0]" in model.results[2]


def test_a_portal_message_in_the_chat_never_reaches_the_editor(linked, project, model):
    linked.configure('agent_access = "full"')
    project.write("here.txt", "local text\n")
    linked.run("Hello.", access="full")
    model.play([call("read_file", path="here.txt"), call("write_file", path="p.txt", content="x")])
    assert linked.in_portal().ask("From my phone.")["status"] == "done"
    assert "local text" not in json.dumps(model.results) and not (project.root / "p.txt").exists()
    linked.run(call("read_file", path="here.txt"), options=["--continue"])
    assert model.results[-1] == "1|local text"


def test_rules_and_hooks_hold_as_ever(linked, project, model):
    linked.configure(
        '[commands]\nallow = ["touch"]\ndeny = ["rm"]\n[[hooks.end]]\ncommand = "test -e second"'
    )
    steps = [call("run", command="touch first"), call("run", command="rm first")]
    result = linked.run(steps, "Early.", call("run", command="touch second"), "Now.")
    assert (result["status"], result["text"]) == ("done", "Now.")
    assert (project.root / "first").exists() and "forbid" in model.results[1]
    assert "end hook failed" in json.dumps(model.requests[-1])


def test_the_agent_is_told_of_a_rewind(linked, project, model):
    linked.configure('agent_access = "auto"')
    linked.run("One.", prompt="First request.")
    write = call("write_file", path="a.txt", content="x")
    linked.run(write, access="auto", options=["--continue"])
    assert project.cli("undo", "--rewind").returncode == 0
    linked.run(options=["--continue"])
    assert "back to just after your answer to 'First request.'" in json.dumps(model.requests[-1])
