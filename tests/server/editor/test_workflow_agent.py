"""The team server's workflows as the agent, through the real CLI, engine and server."""

import json

from support.l2m import command, patch
from support.signing_in import sign_in
from support.team_models import enable_model
from support.webhooks import from_template
from workflow_agent.talking import change, shown, streamed


def test_the_template_is_listed_selected_and_proposes_with_a_real_model(project, team, org, model):
    flow = from_template(org, model=enable_model(org, model))
    sign_in(project, team, org.member)
    listing = json.loads(project.cli("workflow", "list", "--json").stdout)["workflows"]
    assert listing == [{"id": f"workflow:{flow.id}", "name": "VS Code Coding Agent"}]
    assert project.cli("account", "agent", "workflow:vs code coding agent").returncode == 0
    assert project.cli("account").returncode == 0

    fields = {
        "actions": [patch(change("a.py", "x = 1", "x = 2")), command("cat a.py", title="Show")],
        "context_update": "x matters",
        "follow_up_question": "And y?",
    }
    reply = f"I will raise it.\n\n```json\n{json.dumps(fields)}\n```"
    task = project.start(reply, pinned=[str(project.write("a.py", "x = 1\r\n"))])
    for _ in range(2):
        task.answer(task.wait_for("approval", state="open"))
    assert task.result()["text"] == "I will raise it.\n\n**Question:** And y?"
    assert streamed(task, *shown(task, "answer")) == "I will raise it."
    assert {node["status"] for node in shown(task, "workflow")[0]["nodes"]} == {"done"}
    assert project.read("a.py") == b"x = 2\r\n"
    assert '<file path="a.py">\nx = 1\n' in model.requests[0]["messages"][0]["content"]

    project.start("Fine.", chat=task.chat).result()
    told = model.requests[1]["messages"][0]["content"]
    assert all(words in told for words in ("x matters", 'command "Show": applied', "x = 2"))

    org.owner.ok("DELETE", flow.api)
    assert "may have been deleted" in project.cli("run", "--continue", "Again").stderr


def test_the_default_path_reaches_the_template_with_the_key_of_the_sign_in(project, team, org):
    sign_in(project, team, org.member)
    missing = project.cli("run", "--agent", "workflow", "Hello")
    assert "no workflow with the webhook path vscode-l2m-agent" in missing.stderr
    from_template(org)
    project.cli("workflow", "set", "--no-streaming")
    assert "This is the echo model" in project.cli("run", "--agent", "workflow", "Hello").stdout
    project.cli("workflow", "set", team.url, "--key-stdin", stdin="not-the-right-key")
    assert "does not accept your key" in project.cli("run", "--agent", "workflow", "Hi").stderr
