"""Where a client has only a model to choose, a hosted agent is `agent:NAME`."""

from contextlib import closing

from support.acp_client import AcpClient
from support.project import MODEL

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
