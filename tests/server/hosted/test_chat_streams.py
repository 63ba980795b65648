import msgspec
import pytest
from support.hosted import HostedChat, make_agent
from support.project import wait_until
from support.scripted_model import Say

from handrail.protocol.events import Delta, Upsert
from handrail.protocol.items import AnswerItem
from handrail.server.hosted.batches import Batch
from handrail.server.hosted.following import Cursor
from handrail.server.hosted.tables import Chat, StoredItem


@pytest.fixture
def chat(org, model):
    return HostedChat(org, make_agent(org, model))


def test_a_stream_is_a_snapshot_and_then_numbered_events(chat, model, hold):
    chat.ask("Earlier")
    text = "A line\n\ndata: that looks like a frame\u2028" * 20
    model.play(Say(text, hold=hold))
    with chat.watch() as watcher:
        turn = chat.send("Go")
        wait_until(lambda: watcher.texts("answer") == ["Done.", text])
        assert len(chat.items("answer")) == 1  # deltas are not stored
        hold.set()
        watcher.result(turn)
    (first, snapshot), *events = watcher.frames
    assert (first, len(snapshot["items"]), snapshot["running"]) == ("snapshot", 3, False)
    assert [event["seq"] for _, event in events] == list(range(1, len(events) + 1))
    assert "delta" in dict(events)
    assert watcher.items() == chat.items()


def test_who_joins_in_mid_reply_gets_the_text_so_far(chat, model, hold):
    model.play(Say("The beginning", hold=hold))
    with chat.watch() as early:
        chat.send("Go")
        wait_until(lambda: early.texts("answer") == ["The beginning"])
        with chat.watch() as late:
            assert late.frames[0][1]["running"]
            wait_until(lambda: late.texts("answer") == ["The beginning"])
        assert early.texts("answer") == ["The beginning"]


def test_a_reply_that_broke_off_is_not_doubled(chat, model):
    model.play(Say("Half of", drop=True), "Half of it and the rest.")
    with chat.watch() as watcher:
        watcher.result(chat.send("Go"))
    assert watcher.texts("answer") == ["Half of it and the rest."]


def test_stop_ends_the_reply_and_not_the_chat(chat, model, hold):
    model.play(Say("So far", hold=hold), "Afresh.")
    with chat.watch() as watcher:
        turn = chat.send("Go")
        wait_until(lambda: watcher.texts("answer") == ["So far"])
        chat.stop()
        result = watcher.result(turn)
    assert (result["status"], result["reason"]) == ("cancelled", "You stopped this reply.")
    chat.stop()  # with nothing running, it must not stop the next one
    assert chat.ask("Again")["status"] == "done"
    assert [item["text"] for item in chat.items("answer")] == ["So far", "Afresh."]


def test_a_removed_member_loses_the_stream_and_the_turn(org, chat, model, hold):
    model.play(Say("So far", hold=hold))
    with chat.watch() as watcher:
        turn = chat.send("Go")
        model.wait_for_requests(1)
        org.owner.ok("DELETE", f"{org.api}/members/{org.member.id}")
        assert "membership has ended" in wait_until(lambda: watcher.closed)

    def is_stopped():
        with org.team.db() as db:
            return db.get(Chat, chat.id).status == "cancelled"

    wait_until(is_stopped)
    org.join("member", org.member)
    assert chat.result(turn)["reason"] == "You were removed from the organization."


def test_a_write_whose_message_was_lost_still_arrives(org, chat):
    with chat.watch() as watcher:
        with org.team.db() as db:
            item = msgspec.msgpack.encode(AnswerItem(1, "turn", "Unannounced"))
            db.add(StoredItem(chat_id=chat.id, id=1, item=item))
            db.get(Chat, chat.id).revision += 1
        wait_until(lambda: watcher.texts("answer") == ["Unannounced"])


def _in_mid_answer():
    cursor = Cursor(Chat(epoch=3, revision=7, running_turn="t"))
    opening = Upsert("c", 0, AnswerItem(1, "t", "", streaming=True))
    assert len(list(cursor.advance(Batch(3, 4, 7, 7, [opening])))) == 1
    return cursor


@pytest.mark.parametrize(
    ("batch", "is_past", "is_after_a_gap"),
    [
        (Batch(3, 5, 7, 8, []), False, False),
        (Batch(3, 6, 7, 7, []), False, True),  # deltas were lost
        (Batch(3, 5, 8, 8, []), False, True),  # a write was
        (Batch(4, 0, 7, 8, []), False, True),  # another node took over
        (Batch(2, 5, 7, 7, []), True, None),  # from a node that was thought dead
        (Batch(3, 3, 6, 7, []), True, None),  # the snapshot had it
    ],
)
def test_a_follower_notices_what_it_missed(batch, is_past, is_after_a_gap):
    cursor = _in_mid_answer()
    assert cursor.is_past(batch) == is_past
    assert is_past or cursor.has_missed_something_before(batch) == is_after_a_gap


def test_a_delta_of_an_unknown_item_is_held_back():
    cursor = _in_mid_answer()
    assert list(cursor.advance(Batch(3, 5, 7, 7, [Delta("c", 0, 2, "stray")]))) == []
    assert cursor.lacks_an_item
