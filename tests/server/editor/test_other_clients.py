"""Where a client has only a model to choose, a hosted agent is `agent:NAME`."""

from contextlib import closing

from support.acp_client import AcpClient
from support.linking import Linked
from support.project import MODEL
from support.scripted_model import call

from handrail.api import Workspace


def test_an_acp_editor_shows_the_selected_agent_and_loads_its_chat(linked, project):
    project.cli("account", "agent", "Helper")
    session = None
    for prompt in ("First.", "Second."):
        with closing(AcpClient(project)) as editor:
            editor.initialize()
            session = session or editor.new()
            options = editor.load(session)["configOptions"] if prompt == "Second." else None
            assert editor.prompt(session, prompt) == "end_turn"
    assert {option["id"]: option["currentValue"] for option in options}["model"] == "agent:Helper"
    assert [item["text"] for item in linked.in_portal().items("prompt")] == ["First.", "Second."]


def test_a_program_that_names_a_model_gets_that_model(linked, project, model):
    with Workspace(project.root, env=project.env) as workspace:
        workspace.start("Hosted.", model="agent:Helper").result()
        project.cli("account", "agent", "Helper")
        assert workspace.start("Local.", model=MODEL, base_url=model.url).result().status == "done"
    assert [item["text"] for item in linked.in_portal().items("prompt")] == ["Hosted."]


def test_an_effort_alone_means_the_local_agent_in_every_client(linked, project, model):
    project.cli("account", "agent", "Helper")
    project.env.update(HANDRAIL_MODEL=MODEL, HANDRAIL_BASE_URL=model.url)
    project.run(options=["--effort", "high"])
    with Workspace(project.root, env=project.env) as workspace:
        workspace.start("Hello.", effort="high").result()
    with closing(AcpClient(project, "--effort", "high")) as editor:
        editor.initialize()
        editor.prompt(editor.new(), "Hello.")
    terms = [task["terms"] for task in project.connect().call("task/list")["tasks"]]
    assert [(each["model"], each["effort"]) for each in terms] == [(MODEL, "high")] * 3


def test_an_acp_editor_learns_that_the_server_ran_out_of_steps(project, hasty_team, model):
    Linked(project, hasty_team.organization())
    model.play(call("one"), call("two"))
    with closing(AcpClient(project, "--model", "agent:Helper")) as editor:
        editor.initialize()
        assert editor.prompt(editor.new(), "Go.") == "max_turn_requests"
