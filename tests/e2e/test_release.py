"""A release, and the way from its VSIX alone to a first change."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.project import Project
from support.scripted_model import ScriptedModel, call
from support.vscode_chat import ChatView
from support.vscode_driver import open_window
from support.vscode_packages import CHECKOUT, TO_THE_INDEX, commit_checkout
from support.vscode_server import Profile, write_program
from support.vscode_settings import SettingsPage

from handrail import __version__


def release(source, *arguments):
    return subprocess.run(
        [source.root / "scripts/release", *arguments], capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout as it is now, committed, with an ignored file that no release may hold."""
    made = Project(tmp_path_factory.mktemp("release"), ScriptedModel())
    commit_checkout(made)
    made.write(".git/info/exclude", "private.py\n")
    made.write("src/handrail/private.py", "")
    yield made
    made.model.close()


@pytest.fixture(scope="module")
def released(source):
    done = release(source)
    assert done.returncode == 0, done.stderr
    return source.root / "dist" / __version__


@pytest.mark.e2e
def test_the_manifest_names_the_commit_and_each_file(source, released):
    manifest = json.loads((released / "manifest.json").read_text())
    files = [file for file in released.iterdir() if file.name != "manifest.json"]
    assert sorted(file.suffix for file in files) == [".gz", ".vsix", ".whl"]
    assert manifest == {
        "version": __version__,
        "commit": source.git("rev-parse", "HEAD").strip(),
        "sha256": {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files},
    }
    with zipfile.ZipFile(next(released.glob("*.whl"))) as wheel:
        assert "handrail/private.py" not in wheel.namelist()


@pytest.mark.e2e
def test_a_release_is_never_overwritten(source, released):
    before = {file: file.stat().st_mtime_ns for file in released.iterdir()}
    done = release(source)
    assert done.returncode == 1 and "never overwritten" in done.stderr
    assert {file: file.stat().st_mtime_ns for file in released.iterdir()} == before


@pytest.mark.e2e
def test_an_uncommitted_file_stops_it(source, tmp_path):
    stray = source.write("stray.txt", "")
    done = release(source, tmp_path / "out")
    stray.unlink()
    assert done.returncode == 1 and "stray.txt" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.e2e
def test_without_the_extension_there_is_no_release(source, tmp_path, monkeypatch):
    write_program(tmp_path / "bin/npm", "echo 'no network' >&2; exit 1")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    done = release(source, tmp_path / "out/release")
    assert done.returncode == 1 and "no network" in done.stderr
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    "installer",
    [
        pytest.param("uv", marks=pytest.mark.e2e),
        pytest.param("python3", marks=pytest.mark.on_demand),  # pip takes a minute longer
    ],
)
def test_the_vsix_alone_leads_to_a_first_change(installer, released, project, tmp_path):
    def install(place, outcome):
        window.run_command("Notifications: Clear All Notifications")
        place.get_by_text("Install the Engine").click()
        expect(window.notifications).to_contain_text(outcome, timeout=280_000)

    del project.env["HANDRAIL_MODEL"], project.env["HANDRAIL_BASE_URL"]
    profile = Profile(tmp_path / "vscode")
    real_uv = shutil.which("uv") or CHECKOUT / ".tools/uv/bin/uv"
    vsix = next(released.glob("*.vsix"))
    subprocess.run([profile.program, "--install-extension", vsix], check=True)
    tools, engines = profile.program.parent, profile.folder / "data/User/globalStorage"
    path = f"{project.root / 'bin'}:{tools}:{os.defpath}"
    Path(project.env["HOME"], ".profile").write_text(f"export PATH={path}\n")
    write_program(project.root / "bin/uv", f"touch {tmp_path}/planted-ran")
    uv = write_program(tools / "uv", "echo 'The index is down.' >&2; exit 1")
    with open_window(profile, {**TO_THE_INDEX, **project.env, "PATH": path}) as window:
        window.open_folder(project.root)
        window.trust_folder()
        window.run_command("Handrail: Open Setup Guide")
        guide = window.page.locator(".getting-started-step")
        install(guide, "The engine was not installed. The index is down.")
        assert not list(engines.glob("*/engines/*"))

        os.remove(uv)
        (tools / "python3").symlink_to(os.path.realpath(sys.executable))
        if installer == "uv":  # a link to a program that goes by its name, as with snap and mise
            script = f'[ "${{0##*/}}" = uv ] && HOME={Path.home()} exec {real_uv} "$@"'  # its cache
            (tools / "uv").symlink_to(write_program(tools / "launcher", script))
        window.run_command("View: Close All Editors")
        chat = ChatView(window)
        chat.open()
        install(chat.problem, "The Handrail engine is installed. Next, choose a model.")
        (project.program,) = engines.glob("*/engines/*/bin/handrail")
        expect(chat.problem).to_contain_text("No model is set")
        window.page.screenshot(path=tmp_path / "installed.png")

        window.run_command("Notifications: Clear All Notifications")
        chat.button("Open Models and Keys").click()
        SettingsPage(window).press("Set Address", row="OpenAI-compatible server")
        window.answer_input("Address of OpenAI-compatible server", project.model.url)
        expect(chat.problem).to_have_count(0)

        project.write("a.txt", "old\n")
        project.model.play(call("edit_file", path="a.txt", old_text="old", new_text="new"))
        chat.send()
        chat.button("Approve").click()
        chat.result()
        chat.button("Review").click()
        expect(window.page.locator(".multiDiffEntry:visible")).to_contain_text("new")
    assert project.read("a.txt") == b"new\n"
    assert not (tmp_path / "planted-ran").exists()
