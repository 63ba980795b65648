import signal

import pytest
from support.abilities import HostedAgent
from support.clamd import MARKER, MAX_STREAM_BYTES, SIGNATURE
from support.scripted_model import call

from handrail.cli.views.plain import describe


def send(agent, making, path="made"):
    told = agent.use(call("run", command=making), call("send_file", path=path))[1]
    return told, agent.chat.items("file")


def test_the_bytes_that_were_scanned_go_to_the_chats_member_alone(agent, org, equipped):
    page = "<script>alert(1)</script>"
    _, [file] = send(agent, f"echo -n '{page}' >'a \"ü\".html'", 'a "ü".html')
    chat = agent.chat
    agent.run(f"echo {MARKER} >'a \"ü\".html'")
    reply = org.member.get(file["url"])
    assert (reply.text, file["scan"], file["size"]) == (page, "clean", len(page))
    assert reply.headers["content-type"] == "application/octet-stream"
    assert reply.headers["content-disposition"] == (
        "attachment; filename*=UTF-8''a%20%22%C3%BC%22.html"
    )
    assert reply.headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in reply.headers["content-security-policy"]
    assert org.owner.get(file["url"]).status_code == 404
    assert equipped.anonymous().get(file["url"]).status_code == 401
    elsewhere = equipped.organization()
    elsewhere.join("owner", org.member)
    assert org.member.get(file["url"].replace(org.id, elsewhere.id)).status_code == 404
    org.member.ok("DELETE", chat.path)
    assert org.member.get(file["url"]).status_code == 404


@pytest.mark.parametrize(
    ("making", "cause"),
    [
        (f"echo {MARKER} >made", SIGNATURE),
        (f"echo {MARKER} | gzip >made", SIGNATURE),
        (f"head -c {2 * MAX_STREAM_BYTES} /dev/zero >made", "no file so large"),
        ("mkfifo made", "an ordinary file"),
        ("true", "no such file"),
    ],
)
def test_what_is_infected_or_cannot_be_scanned_is_withheld(agent, making, cause):
    told, files = send(agent, making)
    assert cause in told and not files


def test_nothing_is_sent_while_the_scanner_hangs_or_is_down(agent, clamd):
    try:
        clamd.process.send_signal(signal.SIGSTOP)
        told, files = send(agent, "echo fine >made")
        assert "did not answer in time" in told and not files
        clamd.stop()
        told, files = send(agent, "echo fine >made")
        assert "is down" in told and not files
    finally:
        clamd.stop()
        clamd.start()
    assert send(agent, "echo fine >made")[1]


def test_text_that_is_sent_directly_is_scanned_too(agent):
    agent.use(
        call("send_file", path="bad.txt", content=MARKER),
        call("send_file", path="good\u202etxt.exe", content=""),
    )
    assert [file["name"] for file in agent.chat.items("file")] == ["good_txt.exe"]


def test_with_no_scanner_a_file_is_marked_unscanned(team, model):
    agent = HostedAgent(team.organization(), model)
    _, [file] = send(agent, "echo text >made")
    assert file["scan"] == "unscanned"
    assert describe(file) == f"File: made (5 bytes, not scanned for viruses)\n  {file['url']}"
    assert "web_search" not in agent.offered
