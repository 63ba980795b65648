"""Native diffs, hunks in the editor, and a command in a terminal."""

import pytest
from playwright.sync_api import expect
from support.editor_desk import Desk, edit
from support.scripted_model import call

pytestmark = pytest.mark.e2e


@pytest.fixture
def desk(chat, window, workspace):
    made = Desk(window, workspace)
    made.clear()
    yield made
    made.clear()


def test_an_approval_shows_a_native_diff_until_it_is_answered(desk, chat, window, workspace):
    desk.open("asked.txt", "old\n")
    workspace.model.play(
        edit("asked.txt", "old", "new"), call("write_file", path="fresh.txt", content="fresh\n")
    )
    chat.send()
    diff = desk.page.locator(".monaco-diff-editor")
    expect(diff.locator(".editor.modified")).to_contain_text("new")
    expect(diff).to_contain_text("old")
    expect(diff.locator('[data-uri^="handrail-preview:"]')).to_have_count(2)
    desk.page.keyboard.type("still here")
    expect(chat.box).to_have_value("still here")
    expect(window.editor).to_have_text("old")

    chat.answer("Approve", showing="asked.txt")
    expect(desk.tab("fresh.txt (Proposed File)")).to_be_visible()
    expect(desk.tab("asked.txt (Proposed Edit)")).to_have_count(0)
    chat.answer("Decline", showing="fresh.txt")
    expect(desk.tabs).to_have_count(1)
    assert workspace.read("asked.txt") == b"new\n"
    assert not (workspace.root / "fresh.txt").exists()


def test_review_changes_shows_every_file_of_the_task(desk, window, workspace):
    workspace.write("reviewed_one.txt", "before\n")
    workspace.write("gone.txt", "doomed\n")
    desk.run(
        edit("reviewed_one.txt", "before", "after"),
        call("write_file", path="reviewed_two.txt", content="brand new\n"),
        call("run", command="rm gone.txt"),
    )
    for _ in range(2):
        window.run_command("Handrail: Review Changes")
        for text in ("after", "brand new", "doomed"):
            expect(desk.diffs.filter(has_text=text)).to_have_count(1)
    expect(desk.tabs).to_have_count(1)


def test_hunks_are_kept_or_undone_while_the_task_goes_on(desk, chat, window, workspace):
    def lens(title):
        return desk.page.locator(".codelens-decoration a:visible", has_text=title)

    text = ("{}\n" + "same\n" * 7) * 3
    desk.open("hunks.txt", text.format("one", "two", "three"))
    edits = [{"old_text": word, "new_text": word.upper()} for word in ("one", "two", "three")]
    task = desk.start(
        call("edit_file", path="hunks.txt", edits=edits),
        call("write_file", path="later.txt", content="later\n"),
        access="ask",
    )
    task.answer(task.wait_for("approval", state="open"))
    waiting = task.wait_for("approval", state="open")
    expect(lens("Keep")).to_have_count(3)
    marks = desk.page.locator('.view-overlays [class*="TextEditorDecorationType"]')
    expect(marks).to_have_count(6)  # a line added and a line removed, three times

    lens("Keep").first.click()
    expect(lens("Keep")).to_have_count(2)
    window.editor.get_by_text("TWO").click()
    window.run_command("Handrail: Undo Change at Cursor")
    expect(window.editor).to_contain_text("two")
    expect(lens("Undo")).to_have_count(1)
    assert workspace.read("hunks.txt").decode() == text.format("ONE", "two", "THREE")

    desk.type("mine")  # from here on, the hunk is in an unsaved buffer
    lens("Undo").click()
    expect(window.editor).to_contain_text("three")
    expect(marks).to_have_count(0)
    window.run_command("Handrail: Keep Change at Cursor")
    desk.expect_notice("No change of Handrail's is here")
    window.save()
    assert workspace.read("hunks.txt").decode() == text.format("ONE", "two", "three") + "mine"

    task.answer(waiting)
    assert task.result()["status"] == "done"
    assert "The user undid changes of yours" in str(workspace.model.requests[-1])


def test_a_running_command_is_watched_in_a_terminal_as_plain_text(
    desk, window, workspace, configure
):
    desk.configure(configure, {"terminal.integrated.gpuAcceleration": "off"})  # text, not pixels
    # Were they obeyed, these would clear the screen, in 7 bits and in 8, and set the title.
    workspace.write("noise", "first\n\x1b[2J\x9b2J\x1b]0;retitled\x07second\n")
    script = "cat noise; until test -e proceed; do sleep 0.1; done; echo th''ird"
    workspace.write("slow.sh", script)
    task = desk.start(call("run", command="sh slow.sh"))
    window.wait_for(
        lambda: any(job["running"] for job in task.client.call("job/list", {})["jobs"]), "the job"
    )
    window.run_command("Handrail: Watch Running Command")
    terminal = desk.page.locator(".terminal-wrapper.active .xterm-rows")
    expect(terminal).to_contain_text("second")
    expect(terminal).to_contain_text("first")
    workspace.write("proceed", "")
    expect(terminal).to_contain_text("third")
    expect(terminal).to_contain_text("The command has ended")
    task.result()
    window.run_command("Terminal: Kill All Terminals")
    window.run_command("Handrail: Watch Running Command")
    desk.expect_notice("No command is running")


def test_a_choice_of_running_commands_shows_each_as_it_was_typed(desk, window):
    commands = ["sleep 600; echo $(date)", "sleep 600; echo $(pwd)"]
    task = desk.start(*(call("run", command=line, background=True) for line in commands))
    task.result()
    window.run_command("Handrail: Watch Running Command")
    labels = desk.page.locator(".quick-input-list-row:first-child .label-name")
    expect(labels).to_have_text(commands)
    desk.page.keyboard.press("Escape")
