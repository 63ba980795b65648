"""The manual's examples that need no more than a model, run as they are written."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from cli.screen import QUESTION, Screen
from support.manual import PAGES
from support.project import HANDRAIL
from support.scripted_model import call

TYPO, FIXED = b'print("Helo")\n', b'print("Hello")\n'
FIX = call("edit_file", path="greet.py", old_text="Helo", new_text="Hello")


def example(page, holding):
    blocks = PAGES[f"docs/{page}.md"].blocks("sh", "", "json", "markdown")
    (found,) = (block for block in blocks if holding in block)
    return found


@pytest.fixture
def shell(project):
    """Runs lines in a project that has a typo, and gives what they printed."""

    def run(script, **variables):
        command = ["bash", "-eo", "pipefail", "-c", script]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(command, cwd=project.root, env=project.env | variables, **options)
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    project.env["PATH"] = f"{Path(HANDRAIL).parent}{os.pathsep}{project.env['PATH']}"
    project.write("greet.py", TYPO)
    project.commit()
    return run


def test_getting_started(shell, project, model):
    del project.env["HANDRAIL_MODEL"], project.env["HANDRAIL_BASE_URL"]
    setup, doctor = example("getting-started", "handrail setup").splitlines()
    answers = {"Provider [": "6", "Address": model.url, "Key": "", "Model [": ""}
    with Screen(project, "-c", setup, program="bash") as screen:
        for question, answer in answers.items():
            screen.wait_for(question)
            screen.type(answer + "\r")
        assert screen.exit_status() == 0
    assert "openai-compatible:scripted" in shell(doctor)

    run, diff, undo, redo = example("getting-started", "handrail run").splitlines()
    model.play(FIX)
    with Screen(project, "-c", run, program="bash") as screen:
        screen.wait_for(QUESTION)
        screen.type("y\r")
        assert screen.exit_status() == 0
    assert '+print("Hello")' in shell(diff)
    for line, content in [(undo, TYPO), (redo, FIXED)]:
        shell(line)
        assert project.read("greet.py") == content


def test_a_review_of_a_piped_diff(shell, project, model):
    project.write("greet.py", FIXED)
    model.play("Looks right.")
    shell(example("cli", "git diff |").splitlines()[0])
    assert project.read("review.md") == b"Looks right.\n"
    assert "Hello" in json.dumps(model.requests[0]["messages"])


def test_a_worktree_from_start_to_removal(shell, project, model):
    *work, merge, remove = example("worktrees", "--worktree").splitlines()
    model.play(FIX)
    assert '+print("Hello")' in shell("\n".join(work))
    assert project.read("greet.py") == TYPO
    shell(merge)
    assert project.read("greet.py") == FIXED
    shell(remove.replace("CHAT", project.run(options=["--continue"])["chat"]))
    assert len(project.git("worktree", "list").splitlines()) == 1


def test_a_prompt_file_and_a_skill(shell, project, model):
    project.write(".handrail/prompts/review.md", example("extending", "argument-hint"))
    project.write(".handrail/skills/release/SKILL.md", example("extending", "name: release"))
    shell(example("extending", "/review"))
    sent = json.dumps(model.requests[0])
    assert "Review src/app.py, with an eye on error handling." in sent
    assert "Cut a release." in sent


def test_looking_back_at_a_task(shell, project):
    project.run(FIX, prompt="Mend the flaky test.")
    listed = shell(example("inspectors", "handrail inspect history"))
    assert "Mend the flaky test." in listed and "Edit greet.py" in listed
    assert "$20.00" in shell(example("spending", "handrail usage"))


@pytest.mark.e2e  # for curl
def test_a_first_workflow(shell, project, team, org):
    project.write("hello.json", example("workflows", '"name": "Hello"'))
    server = {"SERVER": team.url, "ORG": org.id, "KEY": org.owner.key}
    shell(example("workflows", "@hello.json"), **server)
    answer = json.loads(shell(example("workflows", "webhooks/execute"), **server))
    assert answer["status"] == "success" and "Hello, world" in json.dumps(answer["output"])
