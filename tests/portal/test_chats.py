"""Chatting with an agent: what is shown, and that it survives reloads and lost connections."""

import socket
from contextlib import suppress

import pytest
from playwright.sync_api import expect
from support.clamd import MARKER
from support.cluster import Balancer
from support.hosted import HostedChat
from support.linking import Linked
from support.portal import PHONE
from support.scripted_model import Fail, Say, call

pytestmark = pytest.mark.e2e

NOTES = "# 2.4\n\n- Exports keep their column order.\n- Sign-in is faster on slow networks.\n"
ANSWER = """I wrote the notes for **2.4** and sent them to you. Two changes are worth announcing:

| Change | Who notices |
|---|---|
| Exports keep their column order | Anyone who imports the CSV files |
| Sign-in is faster on slow networks | People on phones |

When you are ready, tag the release:

```bash
git tag -a v2.4 -m "Release 2.4" && git push origin v2.4
```
"""
LONG = "".join(f"Paragraph {number}.\n\n" for number in range(80))
AT_THE_END = "view => view.scrollHeight - view.scrollTop - view.clientHeight < 5"


class Line(Balancer):
    """The network between a browser and the server."""

    def __init__(self, team):
        self._team, self._open = team, []
        super().__init__()
        self.mend()

    def _relay(self, client):
        self._open.append(client)
        super()._relay(client)

    def cut(self):
        self.nodes = []
        for client in self._open:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.nodes = [self._team]


def test_tool_calls_answers_and_sent_files(team, org, agent, model, visit, look):
    chat = HostedChat(org, agent.rpartition("/")[2])
    chat.ask("Which issues are still open for this release?")
    model.play(
        call("write_file", path="release-notes.md", content=NOTES),
        call("send_file", path="release-notes.md"),
        ANSWER,
        call("send_file", path="bad.txt", content=MARKER),
        Fail(401, "bad key"),
    )
    portal = visit(team, org.member).open(agent)
    portal.ask("Draft the release notes for 2.4.", "git push origin")
    expect(portal.messages.get_by_role("row")).to_have_count(3)
    expect(portal.messages).to_contain_text(f"release-notes.md{len(NOTES)} bytes, scanned")
    expect(portal.page.get_by_role("status").first).to_have_text("Reply: Done")
    expect(portal.history.get_by_role("listitem")).to_have_count(2)
    look(portal, "chat")
    with portal.page.expect_download() as downloading:
        portal.follow("release-notes.md")
    assert downloading.value.path().read_text() == NOTES
    portal.messages.get_by_text("Write release-notes.md").click()
    expect(portal.messages.get_by_role("group", name="Changes")).to_contain_text("+# 2.4")

    portal.ask("Send the other one.", "Failed.")
    expect(portal.messages).to_contain_text("Withheld: the virus scanner found")
    expect(portal.messages.get_by_role("link")).to_have_count(1)
    look(portal, "chat-trouble")
    portal.page.emulate_media(forced_colors="active")
    expect(portal.history.locator("[aria-current]")).to_have_css("outline-style", "solid")


def test_a_chat_from_the_editor_is_in_the_history(team, org, project, visit, look):
    linked = Linked(project, org)
    project.write("app.py", "old\n")
    linked.run(call("read_file", path="app.py"), "It says old.", access="read-only")
    portal = visit(team, org.member).open(f"/orgs/{org.id}/agents/{linked.agent}")
    portal.history.get_by_role("link", name="Editor").click()
    expect(portal.messages).to_contain_text("app.py")
    expect(portal.messages.locator(".answer")).to_have_text("It says old.")
    look(portal, "editor-chat")


def test_text_stays_text_and_loads_nothing(team, org, agent, model, visit):
    elsewhere = model.url
    markup = f'<img src="{elsewhere}/a.png" onerror="alert(1)"><script>alert(2)</script>'
    model.play(f"{markup}\n\n![b]({elsewhere}/b.png) [c](javascript:alert(3)) [d](/account)")
    portal, asked = visit(team, org.member), []
    portal.page.on("request", lambda request: asked.append(request.url))
    portal.open(agent).ask(markup, "javascript:alert(3)")
    expect(portal.messages.locator(".answer")).to_contain_text(markup)
    expect(portal.history).to_contain_text("<img src=")
    expect(portal.page.locator("main :is(img, script)")).to_have_count(0)
    links = portal.messages.get_by_role("link").evaluate_all("all => all.map(a => a.href)")
    assert links == [f"{elsewhere}/b.png"]
    assert [url for url in asked if not url.startswith(team.url)] == []


def test_a_reload_brings_back_the_reply_the_draft_and_stop(team, org, agent, model, visit, hold):
    model.play(Say("Half an answer", hold=hold))
    portal = visit(team, org.member).open(agent)
    portal.send("Begin.")
    expect(portal.messages).to_contain_text("Half an answer")
    portal.composer.fill("A draft")
    portal.composer.press("Enter")  # not while it works
    portal.page.reload()
    expect(portal.messages.locator(".answer")).to_have_text("Half an answer")
    expect(portal.composer).to_have_value("A draft")
    portal.press("Stop")
    expect(portal.messages).to_contain_text("Stopped.")
    portal.press("Send")
    expect(portal.messages.locator(".bubble p")).to_have_text(["Begin.", "A draft"])
    expect(portal.composer).to_have_value("")


def test_a_reply_that_ends_while_the_connection_is_lost_shows_once(
    team, org, agent, model, visit, hold, request
):
    line = Line(team)
    request.addfinalizer(line.close)
    model.play(Say("Before.", [call("list_files")], hold=hold), "After.")
    chat = HostedChat(org, agent.rpartition("/")[2])
    turn = chat.send("Begin.")
    portal = visit(line, org.member).open(f"{agent}/chats/{chat.id}")
    expect(portal.messages).to_contain_text("Before.")
    line.cut()
    expect(portal.page.get_by_text("Reconnecting")).to_be_visible()
    hold.set()
    chat.result(turn)
    line.mend()
    expect(portal.messages.locator(".answer")).to_have_text(["Before.", "After."])
    expect(portal.page.get_by_text("Reconnecting")).to_have_count(0)
    expect(portal.history).not_to_contain_text("Working")

    org.member.ok("DELETE", chat.path)
    expect(portal.page.get_by_text("This chat was deleted.")).to_be_visible()
    expect(portal.composer).to_have_count(0)


def test_a_message_whose_receipt_was_lost_is_not_sent_twice(team, org, agent, model, visit):
    def lose_the_receipt(route):
        route.fetch()
        route.abort()

    portal = visit(team, org.member).open(agent)
    portal.page.route("**/messages", lose_the_receipt, times=1)
    portal.composer.fill("Once.")
    portal.press("Send")
    expect(portal.alert).to_contain_text("cannot be reached")
    portal.press("Send")
    expect(portal.messages).to_contain_text("Done.")
    assert len(org.member.ok("GET", f"{org.api}/chats")["items"]) == len(model.requests) == 1


def test_a_refused_message_stays_in_the_box_and_leaves_no_chat(team, org, agent, visit, look):
    from handrail.server.database import now
    from handrail.server.plans.tables import Plan

    with team.db() as db:
        db.merge(Plan(org_id=org.id, trial_ends_at=now()))
    portal = visit(team, org.member).open(agent)
    portal.composer.fill("Too late.")
    portal.press("Send")
    expect(portal.alert).to_contain_text("The trial ended")
    expect(portal.composer).to_have_value("Too late.")
    assert org.member.ok("GET", f"{org.api}/chats")["items"] == []
    look(portal, "expired")


def test_scrolling_up_holds_the_position_while_the_reply_grows(
    team, org, agent, model, visit, hold
):
    model.play(Say(LONG, [call("list_files")], hold=hold), f"{LONG}The end.")
    portal = visit(team, org.member).open(agent)
    portal.send("Begin.")
    expect(portal.messages.get_by_text("Paragraph 79.")).to_be_in_viewport()
    top = portal.messages.evaluate("view => { view.scrollTop -= 30; return view.scrollTop }")
    expect(portal.button("Jump to latest")).to_be_visible()
    hold.set()
    expect(portal.button("Send")).to_be_visible()
    assert portal.messages.evaluate("view => view.scrollTop") == top
    portal.press("Jump to latest")
    expect(portal.messages.get_by_text("The end.")).to_be_in_viewport()
    assert portal.messages.evaluate(AT_THE_END)


def test_earlier_messages_load_above_without_moving_the_page(team, org, agent, model, visit):
    model.play(*[[call("read_file", path=f"{step}-{n}") for n in range(30)] for step in range(8)])
    chat = HostedChat(org, agent.rpartition("/")[2])
    chat.ask("The first message.")
    portal = visit(team, org.member).open(f"{agent}/chats/{chat.id}")
    portal.button("Show earlier").scroll_into_view_if_needed()
    from_end = "view => view.scrollHeight - view.scrollTop"
    before = portal.messages.evaluate(from_end)
    portal.press("Show earlier")
    expect(portal.messages.locator(".activity")).to_have_count(240)
    assert portal.messages.evaluate(from_end) == pytest.approx(before, abs=1)


def test_enter_sends_unless_it_confirms_a_composition_or_comes_with_shift(
    team, org, agent, model, visit
):
    portal = visit(team, org.member).open(agent)
    portal.composer.fill("日本")
    for composing in ({"isComposing": True}, {"keyCode": 229}):
        portal.composer.dispatch_event("keydown", {"key": "Enter", **composing})
    portal.composer.press("Shift+Enter")
    portal.page.keyboard.type("語\n")
    expect(portal.messages).to_contain_text("Done.")
    assert portal.messages.locator(".bubble p").all_text_contents() == ["日本\n語"]


def test_on_a_phone(team, org, agent, model, visit, look):
    model.play(call("write_file", path="a.txt", content="a"), "It is read-only.")
    portal = visit(team, org.member, phone=True).open()
    portal.page.get_by_role("link", name="Helper").tap()
    portal.fill({"Read-only": True})
    portal.composer.fill("Write.")
    portal.composer.press("Enter")
    expect(portal.composer).to_have_value("Write.\n")
    portal.ask("Write.", "not allowed")
    expect(portal.button("Send")).to_be_in_viewport(ratio=1)

    portal.press("Rename chat")
    portal.answer("Rename", {"Title": "On the train"})
    portal.press("History")
    portal.follow("New chat")
    portal.press("History")
    expect(portal.history).to_contain_text("On the train")
    look(portal, "history")
    portal.page.set_viewport_size(PHONE)
    portal.history.get_by_text("On the train").tap()
    portal.press("Delete chat")
    portal.answer("Delete")
    expect(portal.page.get_by_role("heading", name="New chat")).to_be_visible()
    portal.press("Menu")
    portal.follow("Usage")
    portal.shows("Usage")
    expect(portal.button("Menu")).to_have_attribute("aria-expanded", "false")
    portal.press("Menu")
    look(portal, "menu")
