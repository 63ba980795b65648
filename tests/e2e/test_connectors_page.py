"""The browser connector's commands and settings page, in a remote window."""

import json
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.project import wait_until
from support.stand_in_connector import Obstacle, StandIn

import handrail

pytestmark = pytest.mark.e2e


def clipboard(window, start):
    window.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    read = "navigator.clipboard.readText()"
    window.wait_for(lambda: window.page.evaluate(read).startswith(start), "the copied text")
    return window.page.evaluate(read)


def test_the_folder_is_prepared_explained_and_updated_with_the_extension(
    chat, window, workspace, profile, tmp_path, request
):
    window.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    window.run_command("Handrail: Open Browser Connector Folder")
    dialog = window.page.locator(".monaco-dialog-box")
    expect(dialog).to_contain_text("Load unpacked")
    expect(dialog).to_contain_text("on the remote machine")
    window.page.screenshot(path=tmp_path / "folder.png")
    chat.confirm("Copy Path")
    managed = Path(clipboard(window, str(workspace.home)))
    assert json.loads((managed / "manifest.json").read_text())["version"] == handrail.__version__

    [build] = profile.extensions.glob("handrail.handrail-*/dist/connector/build.txt")
    request.addfinalizer(partial(build.write_text, build.read_text()))
    build.write_text("newer")
    window.reload()
    wait_until(lambda: (managed / "build.txt").read_text() == "newer")

    assert workspace.cli("connector", "folder").stdout == f"{managed}\n"  # from the wheel's VSIX
    carried = (managed / "build.txt").read_text()
    assert carried != "newer"
    (managed / "build.txt").write_text("older")
    request.addfinalizer(lambda: workspace.cli("connector", "stop"))
    with closing(StandIn(workspace.cli("connector", "pair").stdout, version="0.0.1")) as outdated:
        assert outdated.dial()["reason"] == "version"
    assert (managed / "build.txt").read_text() == carried


def test_a_connector_is_paired_used_and_unpaired(
    chat, settings, window, workspace, tmp_path, request
):
    request.addfinalizer(lambda: workspace.cli("connector", "stop"))
    window.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    settings.open("Connectors")
    expect(settings.main).to_contain_text("None yet.")
    window.run_command("Handrail: Pair Browser Model Connector")
    expect(window.page.locator(".monaco-dialog-box")).to_contain_text("ssh -L")
    window.page.screenshot(path=tmp_path / "remote.png")
    chat.confirm("Copy Anyway")
    expect(settings.row("Pairing")).to_contain_text("waiting to be pasted")
    page = StandIn(clipboard(window, "handrail-pair."), title="<b>Test</b> Page")
    request.addfinalizer(page.close)
    page.dial()
    row = settings.row("<b>Test</b> Page")
    expect(row).to_contain_text("ready")

    page.play(Obstacle("sign_in"), "From the **page**.")
    settings.close()
    chat.pick("Model", "page/deep")
    request.addfinalizer(lambda: workspace.connect().call("choices/save", {"choices": {}}))
    chat.send()
    expect(chat.result("Paused")).to_contain_text("asks you to sign in")
    window.run_command("Notifications: Clear All Notifications")
    window.page.screenshot(path=tmp_path / "paused.png")
    window.run_command("Handrail: Resume")
    expect(chat.transcript).to_contain_text("From the page.")
    expect(chat.results.last).to_contain_text("estimated")
    chat.pick("Model", "Default")

    page.obstacle = "sign_in"
    settings.open("Connectors")
    expect(row).to_contain_text("needs attention")
    expect(settings.main.get_by_role("row").nth(1)).to_contain_text("answered")
    window.page.screenshot(path=tmp_path / "answered.png")

    window.run_command("Handrail: Unpair Browser Model Connector")
    expect(row).to_have_count(0)
    assert wait_until(lambda: page.got("refused"))[0]["reason"] == "unpaired"
    window.run_command("Notifications: Clear All Notifications")

    window.page.evaluate("navigator.clipboard.writeText('')")
    settings.press("Pair", "Pairing")  # the page's own buttons do the same
    chat.confirm("Copy Anyway")
    again = StandIn(clipboard(window, "handrail-pair."), title="Again")
    request.addfinalizer(again.close)
    again.dial()
    expect(settings.row("Again")).to_contain_text("ready")
    settings.press("Unpair", "Again")
    expect(settings.main).to_contain_text("None yet.")
    assert wait_until(lambda: again.got("refused"))[0]["reason"] == "unpaired"
    window.run_command("Notifications: Clear All Notifications")
