"""Attachments are fetched only when asked for, and only from where it is safe."""

import os

import pytest
from support.l2m import KEY, Raw
from support.web import FAKE_INTERNET, PUBLIC, Site, redirect, reply
from workflow_agent.talking import ask, shown

from handrail.protocol.errors import HandrailError


def offer(project, l2m, *attachments):
    task = ask(project, l2m, {"message": "Attached.", "attachments": list(attachments)})
    task.result()
    return task, shown(task, "attachment")


def save(project, task, item, **more):
    return task.mutate("attachment/save", id=item["id"], path=str(project.root), **more)


def test_one_that_came_with_the_reply_is_saved_under_a_safe_name(project, l2m):
    task, items = offer(
        project,
        l2m,
        {"filename": "../../-.bashrc", "mimeType": "text/plain", "base64": "aGk="},
        {"dataUrl": "data:application/pdf;base64,JVBE\nRg=="},
        {"filename": "a", "downloadUrl": "file:///nothing"},
        {"filename": "b", "url": "data:text/plain;base64,***"},
    )
    assert [(i["name"], i["size"]) for i in items] == [("bashrc", 2), ("attachment.pdf", 4)]
    assert shown(task, "notice")[-1]["text"].count("neither an http(s) link nor base64") == 2
    assert os.listdir(project.root) == []

    number = str(items[0]["id"])
    assert f"handrail workflow save {number}" in project.cli("chats", "show", task.chat).stdout
    assert project.cli("workflow", "save", number).returncode == 0
    assert project.read("bashrc") == b"hi"
    project.write("bashrc", "mine")
    assert "exists already" in project.cli("workflow", "save", number).stderr
    assert project.read("bashrc") == b"mine"
    save(project, task, items[0], overwrite=True)
    assert project.read("bashrc") == b"hi"
    assert "has no attachment 1" in project.cli("workflow", "save", "1").stderr


def test_links_are_fetched_on_request_guarded_bounded_and_without_the_key(project, l2m):
    project.env["PYTHONPATH"] = FAKE_INTERNET
    with Site(PUBLIC) as public, Site() as private:
        l2m.files["/own"] = b"own"
        l2m.files["/moved"] = Raw("", 302, {"Location": f"{public.url}/file"})
        public.pages = {
            "/file": reply("public"),
            "/inward": redirect(f"{private.url}/file"),
            "/back": redirect(f"{l2m.url}/own"),
            "/huge": reply("", Content_Length="25000001"),
        }
        refused = {
            f"{private.url}/file": "not a public address",
            f"{public.url}/inward": "not a public address",
            f"{public.url}/back": "not a public address",
            f"{public.url}/huge": "over the limit of 25,000,000 bytes",
            f"{public.url}/expired": "answered 404",
        }
        links = [f"{l2m.url}/own", f"{l2m.url}/moved", *refused]
        task, items = offer(
            project, l2m, *({"filename": f"f{n}", "downloadUrl": u} for n, u in enumerate(links))
        )
        assert len(l2m.calls) == 1 and not public.connections

        save(project, task, items[0])
        save(project, task, items[1])
        assert (project.read("f0"), project.read("f1")) == (b"own", b"public")
        for item, words in zip(items[2:], refused.values(), strict=True):
            with pytest.raises(HandrailError, match=words):
                save(project, task, item)
        l2m.serve(project, more=f'[tools]\ndeny = ["fetch {PUBLIC}"]')
        with pytest.raises(HandrailError, match="your rules forbid"):
            save(project, task, items[1], overwrite=True)
        assert l2m.calls[1:3] == [("/own", f"Bearer {KEY}"), ("/moved", f"Bearer {KEY}")]
        assert KEY not in repr(public.requests) and not private.connections
        assert sorted(os.listdir(project.root)) == ["f0", "f1"]
