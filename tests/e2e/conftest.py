"""All tests share one wheel, one installation of it, and one VS Code window."""

import os
import re
import socket
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import vscode_packages as packages
from support.project import MODEL, Project, Task, wait_until
from support.scripted_model import ScriptedModel
from support.vscode_chat import ChatView, config_restored
from support.vscode_driver import open_window
from support.vscode_server import Profile, write_program
from support.vscode_settings import SettingsPage

from handrail.models.providers import LOCAL_SERVERS, PROVIDERS
from handrail.protocol.errors import ConflictError
from handrail.rpc.client import Client

FIX_ON_SAVE = {"editor.codeActionsOnSave": {"source.organizeImports": "always"}}
TERMINALS_AS_TEXT = {"terminal.integrated.gpuAcceleration": "off"}  # or they turn into pixels


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.path.is_relative_to(Path(__file__).parent):
        report.outcome = "failed"
        report.longrepr = f"An end-to-end test may not be skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """uv builds the sdist, and then the wheel from that."""
    folder = tmp_path_factory.mktemp("dist")
    packages.uv("build", "--out-dir", folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "with space"
    return packages.install(f"{wheel}[browser]", folder)


class Workspace(Project):
    """Keeps to the installed build: the checkout's would replace the window's engine."""

    def __init__(self, folder, installed):
        super().__init__(folder, ScriptedModel())
        self.program = str(installed)

    def connect(self):
        self._clients.append(wait_until(lambda: Client.attach(str(self.root), self.env)))
        return self._clients[-1]


@pytest.fixture(scope="session")
def workspace(installed, tmp_path_factory):
    """The project that the window has open."""
    made = Workspace(tmp_path_factory.mktemp("workspace").resolve(), installed)
    with socket.socket() as reserved:  # every other provider is looked for at a port that refuses
        reserved.bind(("127.0.0.1", 0))
        hosted = [
            provider.url_variables[0] for provider in PROVIDERS.values() if provider.needs_key
        ]
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        made.env.update(dict.fromkeys(["OLLAMA_HOST", *LOCAL_SERVERS, *hosted], url))
        yield made
        made.close()
    made.model.close()


@pytest.fixture(scope="session")
def profile(installed, workspace, tmp_path_factory):
    made = Profile(tmp_path_factory.mktemp("vscode"), FIX_ON_SAVE | TERMINALS_AS_TEXT)
    made.add_neighbour()
    done = packages.run(installed, workspace, "vscode", "install", "--editor", made.program)
    assert done.returncode == 0, done.stderr
    return made


@pytest.fixture(scope="session")
def window(profile, workspace):
    # PATH leads into the workspace, as it does with an active virtual environment.
    folders = [workspace.root / "bin", profile.program.parent, os.defpath]
    path = os.pathsep.join(map(str, folders))
    # VS Code takes its environment from a login shell.
    Path(workspace.env["HOME"], ".profile").write_text(f"export PATH={path}\n")
    with open_window(profile, {**workspace.env, "PATH": path}) as opened:
        opened.open_folder(workspace.root)
        opened.trust_folder()
        opened.resize_side_bar(460)
        yield opened


@pytest.fixture
def chat(window, workspace, tmp_path, request):
    failures = request.session.testsfailed
    view = ChatView(window)
    view.start_afresh()
    workspace.model.play()
    workspace.model.requests.clear()
    yield view
    window.page.screenshot(path=tmp_path / "end.png")  # to look at after a failure
    if request.session.testsfailed > failures:
        clear_up(workspace)


def clear_up(workspace):
    """A failed test's tasks and menu choices would fail the tests that follow it."""
    if client := Client.attach(str(workspace.root), workspace.env):
        client.call("choices/save", {"choices": {}})
        for running in client.call("workspace/read", {})["running"]:
            with suppress(ConflictError):  # it has ended meanwhile
                task = Task(client, running["chat"])
                task.mutate("control/take")
                task.stop()
        client.close()


@pytest.fixture
def configure(chat, profile):
    yield profile.set_machine_settings
    profile.set_machine_settings({})
    expect(chat.problem).to_have_count(0)
    expect(chat.frame.get_by_title(MODEL, exact=True)).to_be_visible()


@pytest.fixture
def engine_with(installed, tmp_path):
    """The setting for an engine whose environment a shell command has changed."""

    def setting(command):
        program = write_program(tmp_path / "handrail", f'{command}\nexec "{installed}" "$@"')
        return {"handrail.enginePath": program}

    return setting


@pytest.fixture
def signed_out_again(chat, window, workspace):
    """For a test that signs in to a team server. Ask for the server first, so that it ends last."""
    with config_restored(workspace):
        yield
        window.page.keyboard.press("Escape")
        window.run_command("Notifications: Clear All Notifications")
        window.run_command("Handrail: Sign Out")
        expect(window.notifications).to_contain_text(re.compile("Signed out|not signed in"))
        window.run_command("Notifications: Clear All Notifications")
    chat.start_afresh()
    expect(chat.agent).to_have_count(0)


@pytest.fixture
def hold():
    """Keeps a scripted reply open until it is set."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def settings(chat, window, workspace):
    config = workspace.home / "config.toml"
    before = config.read_text() if config.exists() else ""
    page = SettingsPage(window)
    yield page
    config.write_text(before)
    page.close()
