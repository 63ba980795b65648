"""`handrail run` and the chat, on a terminal."""

import json
import signal
from contextlib import closing

from cli.screen import COMPOSER, QUESTION, Screen
from support.project import HANDRAIL, MODEL
from support.scripted_model import Say, ScriptedModel, call

CTRL_C, CTRL_D = "\x03", "\x04"


def test_an_edit_is_shown_in_colour_and_made_only_after_yes(project, model):
    project.write("a.py", "keep\nold_line\n")
    model.play(
        call("read_file", path="a.py"),
        call("edit_file", path="a.py", old_text="old_line", new_text="new_line"),
        "**Changed** it.",
    )
    with Screen(project, "run", "x") as screen:
        screen.wait_for(QUESTION)
        assert (screen.colour_of("old_line"), screen.colour_of("new_line")) == ("red", "green")
        assert project.read("a.py") == b"keep\nold_line\n"
        screen.type("y\r")
        assert screen.exit_status() == 0
    assert project.read("a.py") == b"keep\nnew_line\n"
    assert screen.text.count("new_line") == screen.text.count("Changed it.") == 1
    assert "Working" not in screen.text


def test_keys_typed_early_and_stray_keys_answer_nothing(project, model, hold):
    model.play(Say("One moment.", [call("run", command="touch made")], hold=hold))
    with Screen(project, "run", "x") as screen:
        screen.wait_for("One moment.")
        screen.type("y\ry\ry")
        hold.set()
        screen.wait_for(QUESTION)
        screen.type("\r \r1\ryellow\rn\r")
        assert screen.exit_status() == 0
    assert "declined" in screen.text.lower()
    assert not (project.root / "made").exists()


def test_a_command_is_shown_uncut_and_literally_on_a_narrow_screen(project, model):
    command = "echo " + "x" * 200 + " [red]a[/red] '\x1b[2K\u202e' && touch END"
    model.play(call("run", command=command))
    with Screen(project, "run", "x", columns=30) as screen:
        screen.wait_for(QUESTION)
        shown = "".join(screen.text.split())
        assert "$echo" + "x" * 200 + "[red]a[/red]'\\x1b[2K\\u202e'&&touchEND" in shown
        screen.type(CTRL_C)
        assert screen.exit_status() == 130
    assert not (project.root / "END").exists()


def test_a_question_closes_when_the_engine_leaves(project, model):
    model.play(call("run", command="touch made"))
    with Screen(project, "run", "x") as screen:
        screen.wait_for(QUESTION)
        project.cli("engine", "stop")
        assert screen.exit_status() != 0
    assert "Traceback" not in screen.text


def test_in_the_background_it_declines_and_is_not_suspended(project, model):
    model.play(call("run", command="touch made"))
    script = f"set -m; {HANDRAIL} run x & wait $!"
    with Screen(project, "-c", script, program="bash") as screen:
        assert screen.exit_status() == 0
    assert "declined" in screen.text.lower()
    assert not (project.root / "made").exists()


def test_markdown_hides_nothing_and_controls_nothing(project, model):
    model.play(
        "[docs](http://elsewhere.invalid/a) ![pic](http://elsewhere.invalid/b) List<String>\n\n"
        "<!-- aside -->\n\n[bold]x[/bold] \x1b]0;title\x07 &#x202e; <http://a.invalid/%1b%5b2J>"
    )
    with Screen(project, "run", "x", columns=200) as screen:
        assert screen.exit_status() == 0
    for literal in ("invalid/a", "invalid/b", "List<String>", "<!-- aside -->", "[bold]x[/bold]"):
        assert literal in screen.text
    for sequence in (b"\x1b]", b"\x1b[2J", "\u202e".encode()):
        assert sequence not in screen.raw


def test_an_answer_taller_than_the_screen_streams_and_appears_once(project, model, hold):
    paragraphs = "".join(f"Paragraph {n}.\n\n" for n in range(30))
    code = "".join(f"line_{n}_\n\n" for n in range(30))
    model.play(Say(f"{paragraphs}```\n{code}```\n", hold=hold))
    with Screen(project, "run", "x", rows=12) as screen:
        screen.wait_for("line_29_")
        hold.set()
        assert screen.exit_status() == 0
    assert {screen.text.count(f"Paragraph {n}.") for n in range(30)} == {1}
    assert {screen.text.count(f"line_{n}_") for n in range(30)} == {1}


def test_a_reply_that_broke_off_is_marked(project, model, hold):
    model.play(Say("First.\n\nSecond.\n\nThird", hold=hold, drop=True), "Whole.")
    with Screen(project, "run", "x") as screen:
        screen.wait_for("Third")
        hold.set()
        assert screen.exit_status() == 0
    assert "The reply above broke off" in screen.text
    assert "Third" not in screen.text
    assert screen.text.count("Whole.") == 1


def test_ctrl_c_stops_a_live_command_and_keeps_the_chat(project, model):
    model.play(call("run", command="echo $((6 * 7))ok; sleep 300"), "Still here.")
    with Screen(project, "--access", "full") as screen:
        screen.send("First message")
        screen.wait_for("42ok")
        screen.type(CTRL_C)
        screen.wait_for("Cancelled")
        screen.send("Second message")
        screen.wait_for("Still here.")
        screen.wait_for(COMPOSER)
        screen.type(CTRL_C + CTRL_D)
        assert screen.exit_status() == 0
    assert "First message" in json.dumps(model.requests[-1])
    assert "handrail --chat " in screen.text


def test_a_paste_is_one_message(project, model):
    with Screen(project) as screen:
        screen.wait_for(COMPOSER)
        screen.type("\x1b[200~line one\rline two\x1b[201~\x1b\rline three\r")
        screen.wait_for("tokens in")
    [request] = model.requests
    assert "line one\\nline two\\nline three" in json.dumps(request)


def test_what_is_typed_during_a_task_becomes_the_next_draft(project, model, hold):
    model.play(Say("Busy.", hold=hold), "Got it.")
    with Screen(project) as screen:
        screen.send("Start")
        screen.wait_for("Busy.")
        screen.type("also this")
        screen.wait_for("> also this")
        hold.set()
        screen.wait_for("cost unknown\n\n> also this")
        screen.type("\r")
        screen.wait_for("Got it.")
    assert "also this" in json.dumps(model.requests[-1]["messages"][-1])


def test_continue_recalls_the_chat_and_slash_commands_change_the_next_task(project, model):
    project.run("Earlier answer.", prompt="Earlier prompt")
    model.play(call("write_file", path="a.txt", content="x"))
    with Screen(project, "--continue") as screen:
        screen.wait_for("Earlier answer.")
        for command, reply in [
            ("/nonesuch", "/help lists them"),
            ("/access root", "one of: read-only"),
            ("/access full", "Access: full"),
            ("/model openai-compatible:other", "Model: openai-compatible:other"),
            ("/new", "starts a new chat"),
            ("/etc/hosts is a path", "tokens in"),
        ]:
            seen = screen.text.count(reply)
            screen.send(command)
            screen.wait_for(reply, seen + 1)
        screen.send("/quit")
        assert screen.exit_status() == 0
    assert project.read("a.txt") == b"x"
    assert model.requests[-1]["model"] == "other"
    assert "Earlier prompt" not in json.dumps(model.requests[-1])


def test_the_given_address_and_key_serve_only_the_given_provider(project, model):
    project.env["FOR_THE_PROXY"] = "a-key-for-the-proxy"
    with closing(ScriptedModel()) as proxy:
        model.play("From the usual one.")
        proxy.play("From the proxy.")
        given = ["--model", "openrouter:a", "--base-url", proxy.url, "--key-env", "FOR_THE_PROXY"]
        with Screen(project, *given) as screen:
            for chosen, reply in [(MODEL, "the usual one."), ("openrouter:b", "the proxy.")]:
                screen.send(f"/model {chosen}")
                screen.wait_for(f"Model: {chosen}")
                screen.send("Hello.")
                screen.wait_for(reply)
    assert "Authorization" not in model.headers[-1]
    assert proxy.headers[-1]["Authorization"] == "Bearer a-key-for-the-proxy"


def test_the_chat_survives_its_engine(project, model):
    model.play("One.", "Two.")
    with Screen(project) as screen:
        screen.send("First message")
        screen.wait_for("tokens in")
        project.cli("engine", "stop")
        screen.send("Second message")
        screen.wait_for("Two.")
    assert "First message" in json.dumps(model.requests[-1])


def test_sigterm_ends_the_task_and_the_chat(project, model, hold):
    model.play(Say("Busy.", hold=hold))
    with Screen(project) as screen:
        screen.send("Start")
        screen.wait_for("Busy.")
        screen.process.kill(signal.SIGTERM)
        assert screen.exit_status() == 130
    assert "Cancelled" in screen.text


def test_the_chat_needs_a_terminal(project):
    done = project.cli()
    assert done.returncode == 2
    assert "handrail run" in done.stderr
