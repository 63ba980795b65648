"""The installed package is replaced while a node runs."""

from support.hosted import HostedChat, make_agent
from support.installation import Installation
from support.project import wait_until
from support.scripted_model import Say


def test_the_node_stops_and_the_new_build_finishes_its_reply(start_team, tmp_path, model, hold):
    installed = Installation(tmp_path)
    model.play(Say("The first half", hold=hold), "The first half and the second.")
    with start_team(env=installed.env) as team:
        org = team.organization()
        chat = HostedChat(org, make_agent(org, model))
        turn = chat.send("Go")
        model.wait_for_requests(1)
        installed.remove()
        wait_until(lambda: team.process.poll() is not None)
        assert team.process.returncode == 1 and "Start it again" in team.log
        assert "Traceback" not in team.log

        installed.upgrade()
        team.start()
        with chat.watch() as watcher:
            assert watcher.result(turn)["status"] == "done"
            assert watcher.texts("answer") == ["The first half and the second."]
