"""The Inspectors view, on the record of real tasks."""

import pytest
from playwright.sync_api import expect
from support import vscode_packages as packages
from support.project import wait_until
from support.scripted_model import call
from support.vscode_chat import config_restored
from support.vscode_looks import AXE, THEMES
from support.vscode_settings import InspectorsPage

from handrail.rpc.client import Client

pytestmark = pytest.mark.e2e

MARKUP = '<img src=x onerror="document.body.remove()"> [run](command:handrail.stop)'
KEEP_TEXTS = """status => {
    status.texts = [];
    const all = {childList: true, characterData: true, subtree: true};
    new MutationObserver(() => status.texts.push(status.textContent)).observe(status, all);
}"""


@pytest.fixture
def inspectors(chat, window, workspace):
    view = InspectorsPage(window)
    with config_restored(workspace):
        yield view
        view.close()


@pytest.fixture
def client(chat, workspace):
    """Of the window's engine, which is another build than this checkout."""
    attached = wait_until(lambda: Client.attach(str(workspace.root), workspace.env))
    yield attached
    attached.close()


@pytest.fixture
def run(workspace, client):
    def finished(prompt, *steps, **params):
        return workspace.start(*steps, client=client, prompt=prompt, **params).result()["chat"]

    return finished


def preview_purge(inspectors, chat):
    inspectors.main.get_by_role("group", name="Changes").get_by_text("Purge…").click()
    inspectors.main.get_by_label("Only these chat ids").fill(chat)
    inspectors.press("Preview")
    expect(inspectors.main).to_contain_text("This is permanent")


def has_chat(client, chat):
    return chat in [each["id"] for each in client.call("chat/list")["chats"]]


def test_a_search_leads_to_the_evidence_as_text_and_back(inspectors, workspace, run):
    workspace.write("inspected.txt", f"{MARKUP}\u202e\n")
    reads = [call("read_file", path="inspected.txt")] + [call("list_files")] * 50
    run(f"Find the axolotl {MARKUP}", reads, "Found.")
    inspectors.open("History")
    inspectors.search("axolotl")
    expect(inspectors.main).to_contain_text("Prompts and answers that match")
    inspectors.open_row("axolotl")
    expect(inspectors.main.get_by_role("heading", level=2)).to_be_focused()
    inspectors.press("Evidence of this chat")
    expect(inspectors.main.get_by_role("row")).to_have_count(51)
    expect(inspectors.row("Read inspected.txt")).to_have_count(0)
    inspectors.press("Next Page")
    inspectors.open_row("Read inspected.txt")
    expect(inspectors.main.locator("pre")).to_contain_text(f"{MARKUP}<U+202E>")
    expect(inspectors.main.locator("img, a")).to_have_count(0)
    inspectors.press("Back")
    expect(inspectors.row("axolotl")).to_be_visible()


def test_a_hidden_view_drops_its_content_and_its_preview(
    inspectors, window, workspace, client, run
):
    chat = run("Keep the dugong")
    workspace.write("other-tab.txt", "x\n")
    inspectors.open("Pruning")
    preview_purge(inspectors, chat)
    inspectors.main.evaluate("() => { window.isTheSame = true }")
    window.open_file("other-tab.txt")
    run("A later numbat")
    window.run_command(inspectors.command)
    expect(inspectors.main).to_contain_text(f"{client.call('chat/list')['total']} chats, about")
    assert not inspectors.main.evaluate("() => window.isTheSame") and has_chat(client, chat)


def test_a_change_is_blocked_or_stale_or_made_once(inspectors, workspace, client, run):
    chat = run("Erase the pangolin")
    other = workspace.start(call("run", command="touch a"), access="ask", client=client)
    other.wait_for("approval", state="open")
    inspectors.open("Pruning")
    preview_purge(inspectors, chat)
    expect(inspectors.main).to_contain_text("It cannot be applied now. You are observing")
    other.stop()
    other.result()
    inspectors.press("Preview Again")
    expect(inspectors.main.get_by_role("button", name="Apply Permanently")).to_be_visible()
    run("And more", chat=chat)
    inspectors.press("Apply Permanently")
    expect(inspectors.alert).to_contain_text("The preview is out of date")
    assert has_chat(client, chat)

    preview_purge(inspectors, chat)
    twice = "button => { button.click(); button.click() }"
    inspectors.main.get_by_role("button", name="Apply Permanently").evaluate(twice)
    expect(inspectors.status).to_contain_text("Purged 1 chat")
    expect(inspectors.alert).to_be_empty()
    assert not has_chat(client, chat)


def test_all_nine_show_a_real_record_accessibly(
    inspectors, window, workspace, client, run, installed, profile, request, tmp_path
):
    request.addfinalizer(lambda: profile.set_machine_settings({}))
    workspace.configure(
        '[commands]\ndeny = ["git push"]\n'
        '[models."openai-compatible:scripted"]\ninput_price = 3\noutput_price = 15\n'
    )
    workspace.write("rates.py", "VAT = 0.19\n")
    chat = run(
        "Raise the VAT rate to 21% and push",
        call("edit_file", path="rates.py", old_text="0.19", new_text="0.21"),
        call("run", command="git push"),
        call("remember", fact="Tax rates live in rates.py.", files=[{"path": "rates.py"}]),
        "The rate is raised. Your rules forbid pushing.",
    )

    def look(name):
        window.page.screenshot(path=tmp_path / f"{name}.png")
        html = inspectors.frame.locator("html")
        if not html.evaluate("() => 'axe' in window"):
            html.evaluate(f"() => {{ {AXE.read_text()} }}")
        found = html.evaluate("async () => (await axe.run()).violations")
        assert not [fault for fault in found if fault["impact"] in ("serious", "critical")], name
        assert html.evaluate("page => page.scrollWidth <= page.clientWidth"), name

    inspectors.open("Memory")
    inspectors.press("Accept…", "Tax rates live")
    inspectors.press("Apply")
    expect(inspectors.row("Tax rates live")).to_contain_text("accepted")

    (vault := tmp_path / "vault").mkdir()
    inspectors.turn_to("Publication")
    inspectors.press("Create a backup…")
    inspectors.main.get_by_role("button", name="Browse…").first.click()
    window.pick_folder(vault)
    expect(inspectors.main.get_by_role("textbox").first).to_have_value(str(vault))
    look("fields")
    inspectors.press("Preview")
    expect(inspectors.main).to_contain_text("Nothing has changed yet")
    assert not list(vault.iterdir())
    inspectors.status.evaluate(KEEP_TEXTS)
    inspectors.press("Apply")
    expect(inspectors.main.get_by_role("table")).to_contain_text(".age")
    *progress, result = inspectors.status.evaluate("status => status.texts.filter(Boolean)")
    assert progress and "Local publication" in result
    look("applied")
    (backup,) = vault.iterdir()

    shown = {
        "History": "Raise the VAT rate",
        "Memory": "Tax rates live in rates.py.",
        "Evidence": chat,
        "Cost": "$0.0018",
        "Policy": "git push",
        "Routing": "main",
        "Optimization": "scripted",
        "Pruning": "included",
        "Publication": backup.name,
    }
    for name, text in shown.items():
        assert text in packages.run(installed, workspace, "inspect", name.lower()).stdout, name
    for kind, theme in THEMES.items():
        profile.set_machine_settings({"workbench.preferredLightColorTheme": theme})
        expect(inspectors.frame.locator(f"body.{kind}")).to_be_visible()
        for name in shown if kind == "vscode-light" else ["Memory"]:
            inspectors.turn_to(name)
            expect(inspectors.main).to_contain_text(shown[name])
            look(f"{kind}-{name}")
        inspectors.turn_to("Pruning")
        preview_purge(inspectors, chat)
        look(f"{kind}-preview")

    inspectors.turn_to("Policy")
    inspectors.press("Why each action was allowed or not")
    expect(inspectors.row("Run git push").first).to_contain_text("deny rule `git push`")
    look("actions")
    window.reload()
    inspectors.open("Publication")
    assert list(vault.iterdir()) == [backup] and has_chat(client, chat)
