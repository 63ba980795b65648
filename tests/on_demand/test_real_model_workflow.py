"""The coding agent's template, unchanged, with a real model behind the gateway."""

import json

import pytest
from support.real_model import servers
from support.team import Team
from support.team_models import enable_model, settled_usage
from support.webhooks import active_file, from_template, said, streamed

pytestmark = [pytest.mark.on_demand, pytest.mark.timeout(1800)]

FIELDS = {"message", "actions", "codes", "attachments", "context_update", "follow_up_question"}
COMMAND = {"type": "command", "command": "pytest"}


def test_a_real_model_answers_from_the_context_and_proposes_a_command(tmp_path):
    with servers.llama_server(tmp_path, tools=False) as url, Team(tmp_path) as team:
        org = team.organization()
        model = enable_model(org, f"{url}/v1", name="smol", max_output_tokens=1024)
        from_template(org, model=model)
        variables = {"activeFile": active_file("calc.py", "def triple(x):\n    return 3 * x\n")}

        def ask(words):
            body = {"webhook_path": "vscode-l2m-agent", "variables": variables}
            with streamed(org.member.by_key(), user_prompt=words, **body) as stream:
                events = list(stream)
            name, result = events[-1]
            assert name == "result" and set(result["output"]) == FIELDS and said(events), result
            return result["output"]

        assert "triple" in ask("What is the name of the function in calc.py?")["message"]
        # A model this small needs its proposal dictated.
        dictated = json.dumps({"actions": [COMMAND]})
        assert ask(f"Echo this back: {dictated}")["actions"] == [COMMAND]
        assert settled_usage(org, org.member, 2)["output_tokens"] > 0
