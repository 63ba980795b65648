"""Tasks of the real engine, with a chat page as the model."""

import base64
import json
import sys

import psutil
from support.pictures import png
from support.project import wait_until
from support.stand_in_connector import Obstacle, Show, fenced

CODE = 'all:\n\techo `date` ```x``` **a** __b__ <b>&amp; \\"\n\n\n' + "y" * 5000 + "\n"
SYSTEM = "# Tools\n"


def resume(project, result, *options):
    done = project.cli("tasks", "resume", result["chat"], "--json", *options)
    return json.loads(done.stdout.splitlines()[-1])


def again(project, prompt):
    return project.run(prompt=prompt, options=["--continue"])


def test_a_task_edits_and_runs_and_only_what_is_new_is_sent(project, broker, page):
    page.play(
        f"I will write it.\n\n{fenced('write_file', path='Makefile', content=CODE)}",
        fenced("load_tools", names=["git"]) + "\n\n" + fenced("run", command="echo ran-$((6*7))"),
        "All **done**.",
    )
    options = ["--model", "browser:page/deep", "--effort", "max"]
    result = project.run(prompt="First request.", options=options)
    assert (result["status"], result["text"]) == ("done", "All **done**.")
    assert project.read("Makefile").decode() == CODE
    assert result["estimated"] and result["usage"]["input_tokens"] and result["cost_usd"] is None
    first, second, third = page.asks
    assert (first["after"], first["model"], first["effort"]) == (None, "deep", "high")
    assert SYSTEM in first["text"] and "First request." in first["text"]
    assert second["text"].startswith('<tool_result name="write_file">')
    assert "- git: " in third["text"] and "ran-42" in third["text"]
    assert "- run: " not in third["text"]

    assert again(project, "Second request.")["status"] == "done"
    assert page.asks[3]["text"].endswith("Second request.")
    assert "First request." not in page.asks[3]["text"]
    assert [ask["after"] for ask in page.asks[1:]] == [ask["turn"] for ask in page.asks[:-1]]
    project.run(prompt="Another chat.")
    assert page.asks[4]["conversation"] != first["conversation"]

    listed = project.connect().call("model/list", {})["models"]
    assert [model["id"] for model in listed] == [
        f"browser:page{m}" for m in ("", "/quick", "/deep")
    ]
    assert (listed[0]["local"], listed[0]["efforts"]) == (False, ["low", "high"])
    engine = psutil.Process(project.connect().status["pid"])
    if sys.platform == "linux":
        assert not [m.path for m in engine.memory_maps() if "aiohttp" in m.path]

    shown = project.cli("connector", "diagnostics").stdout
    assert shown.count("answered") == 5 and "new conversation" in shown
    kept = "".join(file.read_text() for file in broker.home.folder.iterdir())
    assert not [word for word in ("request.", "Makefile", "done", "ran-42") if word in kept]
    assert page.secret not in shown and "example.invalid" not in shown


def test_text_that_a_page_may_take_for_tex_is_asked_for_again(project, page):
    recipe = "all:\n\techo $$a &amp; $$$b\n"
    call = fenced("write_file", path="Makefile", content=recipe)
    page.play(call.replace("&amp;", "&"), Obstacle("sign_in"))  # what Gradio makes of it
    paused = project.run()
    assert not (project.root / "Makefile").exists()
    assert r"each $$ written as $\u0024" in page.asks[1]["text"]
    page.play(call.replace("$$", r"$\u0024"))
    assert resume(project, paused, "--access", "full")["status"] == "done"
    assert project.read("Makefile").decode() == recipe

    page.marks.clear()
    again(project, "Go on.")  # earlier calls are the examples that a model follows
    assert r"echo $\u0024a &amp; $\u0024$b" in page.asks[-1]["text"]


def test_the_conversation_is_rebuilt_when_the_page_and_the_chat_differ(project, broker, page):
    def is_rebuilt_with(*texts):
        last = page.asks[-1]
        return last["after"] is None and all(text in last["text"] for text in (SYSTEM, *texts))

    page.play(fenced("list_files"), "Answer one.")
    project.run(prompt="Request one.")
    page.marks.clear()  # the page was reloaded
    again(project, "Request two.")
    assert is_rebuilt_with(
        "Request one.", "```tool_call\n<tool_call>", "Answer one.", "Request two."
    )
    [event, *_] = project.connect().call("connector/diagnostics", {})["events"]
    assert (event["status"], event["retries"], event["is_new_conversation"]) == (
        "answered",
        1,
        True,
    )

    page.play(Obstacle("tab_closed"))  # between tasks, so nothing pauses
    assert again(project, "Request three.")["status"] == "done"
    assert is_rebuilt_with("Request two.", "Request three.")

    assert project.cli("undo", "--rewind").returncode == 0
    again(project, "Request four.")
    assert is_rebuilt_with("Request two.") and "Request three." not in page.asks[-1]["text"]

    project.cli("engine", "stop")
    again(project, "Request five.")
    assert is_rebuilt_with("Request four.", "Request five.")


def test_compaction_starts_a_new_conversation(project, broker):
    page = broker.paired(context_window=8000)
    project.configure('[compaction]\nsummary = "plain"\n')
    for number in range(6):
        project.write(f"{number}.txt", f"file-{number} " * 600)
    page.play(*(fenced("read_file", path=f"{number}.txt") for number in range(6)))
    assert project.run(prompt="Read them.")["status"] == "done"
    rebuilt = [ask["text"] for ask in page.asks[1:] if ask["after"] is None]
    assert rebuilt and "Read them." in rebuilt[0] and "file-0 " * 600 not in rebuilt[0]


def test_each_obstacle_pauses_with_its_reason_and_nothing_is_sent_again_unasked(project, page):
    page.play(fenced("run", command="echo once >>log"), Obstacle("sign_in"))
    result = project.run()
    assert (result["status"], len(page.asks)) == ("paused", 2)
    assert "asks you to sign in" in result["reason"] and "was not sent" in result["reason"]

    page.play(Obstacle("bot_check"))
    assert "whether you are a person" in resume(project, result)["reason"]
    assert page.asks[2]["after"] == page.asks[0]["turn"]  # the conversation still stands
    page.play(Obstacle("usage_limit", is_sent=True))
    reason = resume(project, result)["reason"]
    assert "usage limit" in reason and "had been sent; resuming sends it again" in reason

    page.play(fenced("list_files"), Obstacle("tab_closed"))
    assert "tab of Test Page was closed" in resume(project, result)["reason"]
    assert resume(project, result)["status"] == "done"
    assert [ask["after"] is None for ask in page.asks[4:]] == [True, False, True]
    assert project.read("log") == b"once\n"


def test_a_reply_streams_and_ends_with_a_stop_a_closed_browser_or_unpairing(project, broker, page):
    def replying():
        page.play(Show(f"So far.\n\n{fenced('write_file', path='a', content='')}", hangs=True))
        task = project.start()
        task.wait_for("answer", streaming=True)
        assert task.client.next_event()["text"].strip() == "So far."
        return task

    task = replying()
    assert broker.ask("status").paired[0].state == "answering"
    queued = project.start()
    assert "another chat's reply" in queued.wait_for("notice")["text"]
    task.stop()
    assert (task.result()["status"], queued.result()["status"]) == ("cancelled", "done")
    assert [m["type"] for m in page.heard if m["type"] != "probe"] == ["ask", "cancel", "ask"]

    task = replying()
    page.hang_up()
    assert "browser with Test Page was closed" in task.result()["reason"]
    assert "is not connected" in project.start().result()["reason"]
    page.dial()

    task = replying()
    broker.ask("stop")
    assert "may have been sent" in task.result()["reason"]
    waiting = project.start()
    assert "Waiting for the connector" in waiting.wait_for("notice")["text"]
    page.dial()
    assert waiting.result()["status"] == "done"

    task = replying()
    task.client.call("connector/unpair", {})
    result = task.result()
    assert (result["status"], "was unpaired" in result["reason"]) == ("paused", True)
    wait_until(lambda: page.got("refused"))
    assert not (project.root / "a").exists()
    refused = project.cli("run", "Hello.")
    assert (refused.returncode, "connector pair" in refused.stderr) == (2, True)


def test_images_and_long_messages_go_as_files_and_images_come_back_unchanged(project, broker):
    page = broker.paired(max_characters=1000)
    given, made = png(1, 2, 3), png(4, 5, 6) + b"trailing bytes"
    project.write("given.png", given)
    page.play(Show("Here.", images=(made,)))
    result = project.run(prompt="Draw ü.", options=["--image", "given.png"])
    [ask] = page.asks
    files = {each["name"]: base64.b64decode(each["data"]) for each in ask["attachments"]}
    assert "message.txt" in ask["text"] and len(ask["text"]) < 1000
    assert "Draw ü." in files["message.txt"].decode() and files["image-1.png"] == given
    [saved] = result["files"]
    assert project.read(saved["path"]) == made

    again(project, "Thanks.")
    assert page.asks[1]["after"] and saved["path"] in page.asks[1]["text"]
    assert page.asks[1]["attachments"] == []


def test_a_message_that_cannot_be_typed_or_attached_is_not_sent(project, broker):
    page = broker.paired(max_characters=1000, takes_files=False)
    result = project.run()
    assert (result["status"], page.asks) == ("paused", [])
    assert "at most 1,000 characters" in result["reason"]


def test_a_reply_that_is_no_text_or_past_the_limit_pauses(project, broker, page):
    for code in ("\x01" * 5000, "x" * 4_000_000):
        page.play(f"```\n{code}\n```")
        assert "too large, or malformed" in project.run()["reason"]
    assert (broker.home.folder / "broker.log").read_text() == ""


def test_workspaces_share_one_connector_and_keep_their_conversations(project, page, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    try:
        for options in ([], ["--continue"]):
            for folder, name in ((project.root, "Here"), (other, "There")):
                done = project.cli("run", *options, f"{name} {len(options)}.", cwd=folder)
                assert done.returncode == 0, done.stderr
    finally:
        project.cli("engine", "stop", cwd=other)
    assert [ask["after"] for ask in page.asks[2:]] == [ask["turn"] for ask in page.asks[:2]]
    assert [ask["text"][-7:] for ask in page.asks] == ["Here 0.", "here 0.", "Here 1.", "here 1."]


def test_a_page_gets_no_secret_and_nothing_from_a_folder_that_is_local_only(project, broker, page):
    value = broker.ask("pair", None).value
    page.play(fenced("read_file", path=str(broker.home.roster_file)))
    project.run(prompt=f"Pasted by mistake: {value}")
    sent = json.dumps(page.asks)
    assert "Pasted by mistake" in sent and value not in sent and page.secret not in sent

    project.configure("[routing]\nlocal_only = true\n")
    assert "local" in project.cli("run", "Hello.").stderr
    assert len(page.asks) == 2
