"""Serves plain_chat.html, with scripted replies in HTML."""

from pathlib import Path

from support.web import Site, reply

PAGE = Path(__file__).with_name("plain_chat.html").read_text(encoding="utf-8")


class PlainSite(Site):
    def __init__(self):
        super().__init__()
        self.pages |= {"/": PAGE, "/reply?hidden": _answer, "/reply?visible": _answer}
        self.replies, self.prompts, self.visibility = [], [], []
        self.adapter = {
            "id": "plain",
            "title": "Plain chat",
            "origin": self.url,
            "selectors": {
                "composer": "[contenteditable]",
                "send": "button",
                "prompt": "[data-role=user]",
                "reply": "[data-role=assistant]",
            },
        }


def _answer(handler):
    site = handler.server
    site.prompts.append(handler.rfile.read(int(handler.headers["Content-Length"])).decode())
    site.visibility.append(handler.path.partition("?")[2])
    reply(site.replies.pop(0) if site.replies else "<p>Done.</p>")(handler)
