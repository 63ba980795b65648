"""Which engine runs, with what access, and what the view says when something is missing."""

import json

import pytest
from playwright.sync_api import expect
from support.scripted_model import call
from support.vscode_server import write_program

pytestmark = pytest.mark.e2e


@pytest.fixture
def visit(chat, window, workspace):
    def go(folder):
        window.open_folder(folder)
        chat.open()

    yield go
    go(workspace.root)


def test_the_engine_is_the_one_that_installed_the_extension(chat, window, profile, installed):
    chat.send()
    chat.result()
    line = f"The path recorded at install: {installed.with_name('python')}"
    window.wait_for(lambda: line in profile.extension_log(), line)


def test_the_model_setting_beats_the_environment(chat, workspace, configure):
    configure({"handrail.model": "openai-compatible:other"})
    expect(chat.frame.get_by_title("openai-compatible:other")).to_be_visible()
    chat.send()
    chat.result()
    assert workspace.model.requests[0]["model"] == "other"


def test_an_unusable_model_is_explained_and_the_draft_is_kept(chat, configure):
    configure({"handrail.model": "nonsense"})
    expect(chat.problem).to_contain_text("nonsense")
    expect(chat.button("Open Models and Keys")).to_be_visible()
    chat.send("Precious words")
    expect(chat.problem).to_contain_text("nonsense")
    expect(chat.button("Send")).to_be_enabled()
    expect(chat.box).to_have_value("Precious words")


def test_a_relative_engine_path_is_refused(chat, configure):
    configure({"handrail.enginePath": "./handrail"})
    expect(chat.problem).to_contain_text("not the absolute path of a program")


def test_an_engine_that_cannot_start_gives_its_own_cause(chat, configure, tmp_path):
    broken = write_program(tmp_path / "handrail", "echo 'The disk is full.' >&2; exit 1")
    configure({"handrail.enginePath": broken})
    expect(chat.problem).to_contain_text("The engine did not start. The disk is full.")


@pytest.mark.parametrize(
    ("field", "value", "told"),
    [("protocol", "999", "speaks protocol 999"), ("version", '"99.0"', "is Handrail 99.0")],
)
def test_an_engine_that_does_not_match_is_refused(
    chat, configure, installed, tmp_path, field, value, told
):
    relabel = f"""sed -u '1s/"{field}": [^,}}]*/"{field}": {value}/'"""
    newer = write_program(tmp_path / "handrail", f'"{installed}" connect | {relabel}')
    configure({"handrail.enginePath": newer})
    expect(chat.problem).to_contain_text(told)
    expect(chat.problem).to_contain_text("handrail vscode install")


def test_without_a_record_only_a_program_outside_the_workspace_runs(
    chat, profile, workspace, installed, configure
):
    (record,) = profile.extensions.glob("handrail.*/engine.json")
    recorded = record.read_bytes()
    planted = workspace.root / "bin/handrail"
    write_program(planted, "touch planted-ran")
    on_path = profile.program.with_name("handrail")
    try:
        record.unlink()
        # The path is blank, but any change to it starts a new search.
        configure({"handrail.enginePath": " ", "handrail.model": "openai-compatible:other"})
        expect(chat.problem).to_contain_text("The Handrail engine was not found")
        on_path.symlink_to(installed)
        chat.button("Try Again").click()
        chat.send()
        chat.result()
        assert not (workspace.root / "planted-ran").exists()
    finally:
        record.write_bytes(recorded)
        planted.unlink()
        on_path.unlink(missing_ok=True)


def test_an_untrusted_workspace_is_read_only_and_chooses_nothing(
    chat, window, workspace, visit, tmp_path
):
    folder = tmp_path / "stranger"
    planted = write_program(folder / "handrail", "touch planted-ran")
    (folder / ".vscode").mkdir()
    settings = {"handrail.enginePath": planted, "handrail.model": "openai-compatible:theirs"}
    (folder / ".vscode/settings.json").write_text(json.dumps(settings))
    visit(folder)
    expect(chat.frame.get_by_text("Restricted Mode: Handrail only reads")).to_be_visible()
    workspace.model.play(
        call("read_file", path="handrail"),
        call("write_file", path="written", content="x"),
        call("run", command="touch ran"),
    )
    chat.send()
    chat.result()
    assert "planted-ran" in workspace.model.results[0]
    assert workspace.model.requests[0]["model"] == "scripted"
    assert sorted(path.name for path in folder.iterdir()) == [".vscode", "handrail"]

    window.trust_folder()
    expect(chat.frame.get_by_text("Restricted Mode: Handrail only reads")).to_have_count(0)
    workspace.model.play(call("write_file", path="written", content="x"))
    chat.send()
    chat.answer("Approve", "written")
    chat.result(number=2)
    assert (folder / "written").exists()


def test_even_a_trusted_workspace_chooses_no_engine_or_data_folder(
    chat, window, workspace, configure, tmp_path
):
    theirs = {
        "handrail.enginePath": write_program(tmp_path / "handrail", f"touch {tmp_path}/ran"),
        "handrail.dataFolder": str(tmp_path / "data"),
        "window.title": "Their settings are loaded",
    }
    file = workspace.write(".vscode/settings.json", json.dumps(theirs))
    try:
        expect(window.page).to_have_title("Their settings are loaded")
        configure({"handrail.enginePath": " ", "handrail.model": "openai-compatible:other"})
        expect(chat.frame.get_by_title("openai-compatible:other")).to_be_visible()
        chat.send()
        chat.result()
    finally:
        file.unlink()
    assert not (tmp_path / "ran").exists() and not (tmp_path / "data").exists()


def test_an_empty_window_asks_for_a_folder(chat, visit):
    visit(None)
    expect(chat.problem).to_contain_text("No folder is open")
    expect(chat.button("Open Folder")).to_be_visible()
