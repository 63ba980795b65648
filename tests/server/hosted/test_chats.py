import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.hosted import HostedChat, make_agent
from support.scripted_model import Say


@pytest.fixture
def agent(org, model):
    return make_agent(org, model)


def test_a_chat_remembers_and_takes_its_title_from_the_first_message(org, model, agent):
    model.play("Noted.", "It was blue.")
    chat = HostedChat(org, agent)
    assert chat.ask("My colour\nis blue\u2028😀")["text"] == "Noted."
    assert chat.ask("Which was it?")["text"] == "It was blue."
    said = [message["content"] for message in model.requests[1]["messages"][1:]]
    assert said == ["My colour\nis blue\u2028😀", "Noted.", "Which was it?"]
    assert [item["type"] for item in chat.items()] == ["prompt", "answer", "result"] * 2
    shown = org.member.ok("GET", chat.path)
    assert (shown["title"], shown["status"]) == ("My colour is blue 😀", "done")


def test_chats_are_listed_renamed_and_deleted(org, agent):
    first, second = HostedChat(org, agent), HostedChat(org, agent)
    first.ask("Hello")
    org.member.ok("PATCH", second.path, {"title": "Later"})
    listed = org.member.ok("GET", f"{org.api}/chats", params={"agent": agent})["items"]
    assert [(c["title"], c["status"]) for c in listed] == [("Hello", "done"), ("Later", "new")]
    org.member.ok("DELETE", first.path)
    assert [c["id"] for c in org.member.ok("GET", f"{org.api}/chats")["items"]] == [second.id]
    assert org.member.get(f"{first.path}/items").status_code == 404


def test_items_are_read_in_pages(org, agent):
    chat = HostedChat(org, agent)
    for text in ("One", "Two"):
        chat.ask(text)
    newest = org.member.ok("GET", f"{chat.path}/items?limit=4")
    older = org.member.ok("GET", f"{chat.path}/items?before={newest['items'][0]['id']}")
    assert (newest["more"], older["more"]) == (True, False)
    assert older["items"] + newest["items"] == chat.items()


def test_not_even_an_owner_reaches_a_members_chat(org, agent):
    chat = HostedChat(org, agent)
    for method, path, body in [
        ("GET", "", None),
        ("GET", "/items", None),
        ("GET", "/events", None),
        ("PATCH", "", {"title": "Mine"}),
        ("POST", "/messages", {"command_id": "a", "text": "Hello"}),
        ("POST", "/stop", None),
        ("DELETE", "", None),
    ]:
        assert org.owner.request(method, chat.path + path, json=body).status_code == 404
    assert org.owner.ok("GET", f"{org.api}/chats")["items"] == []


def test_a_repeated_command_runs_once(org, model, agent):
    chat, body = HostedChat(org, agent), {"command_id": "once", "text": "Hello"}

    def send(_=None):
        return org.member.ok("POST", f"{chat.path}/messages", body)["turn"]

    with ThreadPoolExecutor(4) as pool:
        [turn] = set(pool.map(send, range(4)))
    chat.result(turn)
    assert send() == turn
    other = org.member.post(f"{chat.path}/messages", json={**body, "text": "Bye"})
    assert (other.status_code, other.json()["error"]["code"]) == (409, "command_reused")
    assert len(model.requests) == len(chat.items("prompt")) == 1


def test_a_chat_has_one_turn_at_a_time_while_another_chat_goes_on(org, model, agent, hold):
    model.play(Say("Slow", hold=hold), "Quick")
    chat = HostedChat(org, agent)
    turn = chat.send("First")
    model.wait_for_requests(1)
    busy = org.member.post(f"{chat.path}/messages", json={"command_id": "b", "text": "Second"})
    assert (busy.status_code, busy.json()["error"]["code"]) == (409, "busy")
    assert HostedChat(org, agent).ask("Elsewhere")["text"] == "Quick"
    hold.set()
    assert chat.result(turn)["text"] == "Slow"


@pytest.mark.parametrize("text", ["", " \n", "a\0b", "\ud83d", "x" * 100_001], ids=range(5))
def test_a_message_that_cannot_be_sent_is_refused(org, agent, text):
    chat = HostedChat(org, agent)
    reply = org.member.post(
        f"{chat.path}/messages",
        content=json.dumps({"command_id": "a", "text": text}),
        headers={"Content-Type": "application/json"},
    )
    assert reply.status_code == 422
    assert org.member.ok("GET", chat.path)["status"] == "new"
