"""The settings page changes what the engine does."""

import json
import os
import signal
import tomllib

import pytest
from playwright.sync_api import expect
from support.project import MODEL
from support.scripted_model import call
from support.vscode_looks import THEMES
from support.vscode_packages import CHECKOUT
from support.vscode_settings import SECTIONS

pytestmark = pytest.mark.e2e

KEY = "typed-0123456789abcdef"
COMPATIBLE = "OpenAI-compatible server"


def config(workspace):
    return tomllib.loads((workspace.home / "config.toml").read_text())


def run_task(chat, settings):
    settings.close()
    chat.start_afresh()
    chat.send()
    chat.result()


def test_context_limits_are_checked_and_saved(settings, workspace):
    workspace.configure("# mine\n")
    settings.open("General")
    expect(settings.main.get_by_label("Total characters")).to_have_value("60000")
    settings.save("Save limits", {"Ranked paths": "501"})
    expect(settings.alert).to_contain_text("Ranked paths must be a whole number from 10 to 500")
    expect(settings.main.get_by_label("Ranked paths")).to_have_value("501")
    assert config(workspace) == {}
    settings.save("Save limits", {"Ranked paths": "10", "Diagnostics": "3"})
    expect(settings.status).to_contain_text("Saved")
    assert config(workspace) == {"context": {"ranked_paths": 10, "diagnostics": 3}}


def test_a_switch_stays_as_chosen_while_it_is_saved_and_goes_back_if_it_is_not(settings, workspace):
    settings.open("Workflows")
    settings.save("Save workflow", {"Timeout": "120"})
    expect(settings.status).to_have_text("Saved.")
    switch, engine = settings.main.get_by_label("Stream replies"), workspace.connect().status["pid"]
    os.kill(engine, signal.SIGSTOP)
    try:
        switch.click()
        expect(settings.status).to_be_empty()  # so the page has been drawn again
        expect(switch).not_to_be_checked()
    finally:
        os.kill(engine, signal.SIGCONT)
    expect(settings.status).to_have_text("Saved.")
    expect(switch).not_to_be_checked()

    (workspace.home / "config.toml").write_text("not = [toml")
    switch.click()
    expect(settings.alert).to_contain_text("config.toml")
    expect(switch.and_(settings.main.locator(":checked"))).to_have_count(0)


def test_shortcuts_lead_to_the_editors_own_list(settings, window):
    settings.open("General")
    settings.press("Edit Shortcuts")
    expect(window.page.locator(".keybindings-editor")).to_contain_text("Handrail: Open Chat")
    window.close_modal_editor()


def test_instructions_and_exclusions_shape_the_next_request(chat, settings, workspace):
    workspace.write("ledger.private", "the balance is 77\n")
    settings.open("Personalization")
    settings.save("Save instructions", {"Instructions for this workspace": "Answer in Welsh."})
    expect(settings.status).to_contain_text("Saved")
    settings.turn_to("Privacy")
    settings.save("Save exclusions", {"Files that the model must not see": "*.private\n"})
    expect(settings.status).to_contain_text("Saved")
    workspace.model.play(call("read_file", path="ledger.private"))
    run_task(chat, settings)
    sent = json.dumps(workspace.model.requests)
    assert "Answer in Welsh." in sent and "the balance" not in sent

    settings.open("Personalization")
    expect(settings.main.get_by_role("textbox")).to_have_value("Answer in Welsh.")
    settings.save("Save instructions", {"Instructions for this workspace": ""})
    expect(settings.status).to_contain_text("Saved")


def test_a_typed_key_stays_in_secret_storage_and_reaches_the_provider(
    chat, settings, window, workspace, profile
):
    settings.open("Models and keys")
    settings.press("Add Key", COMPATIBLE)
    expect(window.input_box).to_have_attribute("type", "password")
    window.answer_input(f"Key for {COMPATIBLE}", KEY)
    expect(settings.row(COMPATIBLE)).to_contain_text("VS Code's secret storage")
    assert KEY not in settings.main.inner_html()
    settings.close()
    window.reload()
    run_task(chat, settings)
    assert workspace.model.headers[-1]["Authorization"] == f"Bearer {KEY}"
    for folder in (workspace.home, profile.folder / "data"):
        files = [file for file in folder.rglob("*") if file.is_file()]
        assert not [file for file in files if KEY.encode() in file.read_bytes()]

    settings.open("Models and keys")
    settings.press("Forget Key", COMPATIBLE)
    expect(settings.row(COMPATIBLE)).to_contain_text("A key is optional")
    run_task(chat, settings)
    assert "Authorization" not in workspace.model.headers[-1]


def test_the_default_model_and_an_address_are_saved(settings, window, workspace):
    settings.open("Models and keys")
    expect(settings.row("Model in use")).to_contain_text(MODEL)
    settings.press("Set Address", COMPATIBLE)
    window.answer_input(f"Address of {COMPATIBLE}", workspace.model.url)
    expect(settings.row(COMPATIBLE)).to_contain_text(workspace.model.url)
    settings.press("Choose Default")
    window.choose(MODEL)
    expect(settings.status).to_contain_text(f"The default is {MODEL}.")
    address = {"openai-compatible": {"base_url": workspace.model.url}}
    assert config(workspace) == {"model": MODEL, "providers": address}


def test_a_mistake_in_the_configuration_is_shown_beside_the_way_to_it(settings, window, workspace):
    workspace.configure("modle = 1\n")
    settings.open("Configuration")
    expect(settings.row("Needs attention")).to_contain_text("Did you mean `model`?")
    expect(settings.row("History")).to_contain_text(f"{workspace.home}, on the remote side")
    settings.press("Open", "Configuration file")
    expect(window.editor).to_contain_text("modle")


def test_rules_are_shown_as_text_and_removed_and_trust_is_revoked(chat, settings, workspace):
    workspace.configure('[commands]\nallow = ["echo <b>", "make"]\ndeny = ["git push"]\n')
    settings.open("Permissions")
    expect(settings.row("git push")).to_be_visible()
    expect(settings.main.get_by_role("heading", name="Sandbox", exact=True)).to_be_visible()
    settings.press("Remove", "echo <b>")
    expect(settings.row("echo <b>")).to_have_count(0)
    assert config(workspace)["commands"] == {"allow": ["make"], "deny": ["git push"]}

    settings.press("Revoke")
    expect(settings.main).to_contain_text("Revoked")
    workspace.model.play(call("write_file", path="after-revoking", content="x"))
    run_task(chat, settings)
    settings.open("Permissions")
    settings.press("Grant")
    expect(settings.main).to_contain_text("Handrail may edit")
    assert not (workspace.root / "after-revoking").exists()


def test_usage_is_counted_and_outlasts_deleting_the_chats(
    chat, settings, window, workspace, configure
):
    workspace.configure('[models."openai-compatible:dear"]\ninput_price = 1e4\noutput_price = 0\n')
    configure({"handrail.model": "openai-compatible:dear"})
    settings.open("Models and keys")
    expect(settings.row("Model in use")).to_contain_text("openai-compatible:dear")
    run_task(chat, settings)
    chat.start_afresh()
    settings.open("Privacy")
    settings.press("Delete All")
    window.page.locator(".monaco-dialog-box").get_by_role("button", name="Delete").click()
    expect(settings.row("This workspace")).to_contain_text("workspace0 chats")
    settings.turn_to("Usage")
    by_model = settings.main.get_by_role("figure", name="Cost by model")
    expect(by_model).to_contain_text("openai-compatible:dear $1.00")
    settings.close()


def test_every_section_is_accessible_and_the_page_can_load_nothing(
    settings, profile, workspace, request
):
    request.addfinalizer(lambda: profile.set_machine_settings({}))
    workspace.configure('[commands]\nallow = ["make"]\n')
    settings.open("General")
    page = settings.frame.locator("html")
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none';")
    assert "img-src" not in policy and "unsafe" not in policy
    axe = (CHECKOUT / "extension/node_modules/axe-core/axe.min.js").read_text()
    page.evaluate(f"() => {{ {axe} }}")
    for kind, theme in THEMES.items():
        profile.set_machine_settings({"workbench.preferredLightColorTheme": theme})
        expect(page.locator(f"body.{kind}")).to_be_visible()
        for section in SECTIONS:
            settings.turn_to(section)
            found = page.evaluate("async () => (await axe.run()).violations")
            assert not [fault for fault in found if fault["impact"] in ("serious", "critical")]
