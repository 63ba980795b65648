"""Handrail as a user installs it, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import vscode_packages as packages
from support.project import HANDRAIL
from support.scripted_model import call
from support.team import Team
from support.vscode_server import Profile

import handrail

pytestmark = pytest.mark.e2e


def assert_runs_a_task(program, project):
    project.write("a.txt", "old\n")
    project.model.play(
        call("search_files", pattern="old"),
        call("edit_file", path="a.txt", old_text="old", new_text="new"),
    )
    done = packages.run(program, project, "run", "--access", "full", "Change it.")
    assert done.returncode == 0, done.stderr
    assert "a.txt" in project.model.results[0]
    assert project.read("a.txt") == b"new\n"


def assert_gives_the_extension(program, project, **env):
    done = packages.run(program, project, "vscode", "install", "--vsix-only", "out.vsix", **env)
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(project.root / "out.vsix") as vsix:
        for manifest in ("package.json", "dist/connector/manifest.json"):
            assert json.loads(vsix.read(f"extension/{manifest}"))["version"] == handrail.__version__
        for part in ("dist/webview.js", "dist/page.js", "media/setup/engine.md"):
            assert f"extension/{part}" in vsix.namelist()
        assert "extension/engine.json" not in vsix.namelist()


def test_a_wheel_runs_a_task_and_carries_the_extension(installed, project):
    assert_runs_a_task(installed, project)
    assert_gives_the_extension(installed, project, PATH="")


def test_a_wheel_serves_the_portal_without_node(wheel, tmp_path):
    python = packages.install(f"{wheel}[server]", tmp_path / "installed").with_name("python")
    with Team(tmp_path / "team", wrapper=[python], env={"PATH": ""}) as team:
        assert "Get started" in team.anonymous().get("/assets/portal.js").text
        assert "Building" not in team.log


def test_a_git_url_runs_a_task_and_carries_the_extension(project, tmp_path):
    program = packages.install(f"git+{packages.CHECKOUT.as_uri()}", tmp_path / "from-git")
    assert_runs_a_task(program, project)
    assert_gives_the_extension(program, project, PATH="")


def test_a_checkout_builds_the_extension_on_demand(project):
    project.env.update(os.environ)  # npm needs the user's registry settings
    assert_gives_the_extension(HANDRAIL, project)


def test_without_node_the_cli_works_and_says_what_the_extension_needs(project, tmp_path):
    builder = tmp_path / "builder"
    packages.uv("venv", "--python", sys.executable, builder)
    packages.uv("pip", "install", "--python", builder, "hatchling")
    build = [builder / "bin/hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=packages.CHECKOUT, env={"PATH": str(builder / "bin")}, check=True)
    program = packages.install(f"{next(tmp_path.glob('*.whl'))}[server]", tmp_path / "without-node")

    assert_runs_a_task(program, project)
    done = packages.run(program, project, "vscode", "install", "--vsix-only", "out.vsix")
    assert done.returncode == 1
    assert "needs Node.js 20 or newer" in done.stderr
    assert not (project.root / "out.vsix").exists()

    with Team(tmp_path / "team", wrapper=[program.with_name("python")]) as team:
        assert team.anonymous().get("/").status_code == 503
        assert team.anonymous().get("/healthz").is_success
        assert "built without its portal" in team.log


def test_install_finds_the_editor_and_replaces_the_recorded_engine(installed, project, tmp_path):
    def install():
        path = f"{profile.program.parent}{os.pathsep}{os.defpath}"
        done = packages.run(installed, project, "vscode", "install", PATH=path)
        assert done.returncode == 0, done.stderr
        return next(profile.extensions.glob("handrail.*/engine.json"))

    profile = Profile(tmp_path / "vscode")
    profile.program = profile.program.rename(profile.program.with_name("code"))
    settings = profile.user_settings.read_bytes()
    install().write_text('{"program": "/an/older/python", "args": []}')
    assert json.loads(install().read_text())["program"] == str(installed.with_name("python"))
    assert profile.user_settings.read_bytes() == settings


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        ([], 1, "No editor is on PATH"),
        (["--editor", "absent"], 2, "Cannot run absent"),
        (["--editor", shutil.which("false")], 1, "did not install the extension"),
        (["--vsix-only", "absent/out.vsix"], 1, "Cannot write absent/out.vsix"),
    ],
)
def test_a_failed_install_names_its_cause(installed, project, arguments, status, advice):
    done = packages.run(installed, project, "vscode", "install", *arguments, PATH="")
    assert done.returncode == status
    assert advice in done.stderr
