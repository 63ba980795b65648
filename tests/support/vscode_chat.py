"""Handrail's chat view, reached by the roles and names that a screen reader would use."""

import base64
import re
from contextlib import contextmanager

from playwright.sync_api import expect

_FRAME = 'iframe.webview.ready[src*="purpose=webviewView"]'
_PASTE = """(box, {text, images}) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    for (const [name, data] of Object.entries(images)) {
        const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
        clipboardData.items.add(new File([bytes], name, {type: "image/png"}));
    }
    box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}));
}"""


@contextmanager
def config_restored(project):
    """All tests share the user's `config.toml`."""
    config = project.home / "config.toml"
    before = config.read_text() if config.exists() else ""
    try:
        yield
    finally:
        config.write_text(before)


class ChatView:
    def __init__(self, window):
        self.window = window
        self.frame = window.page.frame_locator(_FRAME).frame_locator("#active-frame")
        self.box = self.frame.get_by_role("textbox", name="Message")
        self.transcript = self.frame.get_by_role("region", name="Chat", exact=True)
        self.approval = self.frame.get_by_role("region", name="Approval")
        self.results = self.frame.get_by_role("region", name="Result", exact=True)
        self.problem = self.frame.get_by_role("alert")
        self.chats = self.frame.get_by_role("list", name="Chats").get_by_role("listitem")
        self.context = self.frame.get_by_role("list", name="Context")
        self.agent = self.frame.get_by_role("button", name=re.compile("^Agent: "))
        self.dialog = window.page.locator(".monaco-dialog-box")

    def open(self):
        self.window.run_command("Handrail: Open Chat")
        expect(self.box).to_be_visible()

    def start_afresh(self):
        self.window.run_command("Handrail: New Chat")
        expect(self.transcript).to_contain_text("What shall we work on?")
        self.box.fill("")

    def go_home(self):
        self.button("All Chats").click()
        expect(self.transcript).to_contain_text("What shall we work on?")

    def open_from_home(self, title):
        self.chats.filter(has_text=title).get_by_role("button").first.click()
        expect(self.frame.get_by_role("heading", level=1)).to_contain_text(title)

    def paste(self, text="", images=None):
        encoded = {name: base64.b64encode(png).decode() for name, png in (images or {}).items()}
        self.box.evaluate(_PASTE, {"text": text, "images": encoded})

    def unfold(self, line):
        self.transcript.locator("details:not([open]) > summary", has_text=line).first.click()

    def button(self, name):
        return self.frame.get_by_role("button", name=name, exact=True)

    def send(self, prompt="Do it."):
        self.box.fill(prompt)
        expect(self.button("Send")).to_be_enabled()
        self.box.press("Enter")

    def answer(self, button, showing):
        self.approval.filter(has_text=showing).get_by_role(
            "button", name=button, exact=True
        ).click()

    def confirm(self, button):
        self.dialog.get_by_role("button", name=button, exact=True).click()
        expect(self.dialog).to_have_count(0)

    def let_open(self, server):
        """Lets VS Code open the page of this server that it asks about, and gives its address."""
        context = self.window.page.context
        with (
            context.expect_page() as opened,
            context.expect_event("request", lambda sent: sent.url.startswith(server)) as asked,
        ):
            self.confirm("Open")
        opened.value.close()
        return asked.value.url

    def pick(self, menu, entry):
        """Open the composer's menu whose name starts with `menu`, and choose from it."""
        self.menu(menu).click()
        self.frame.get_by_role("menu").locator("button", has_text=entry).first.click()

    def menu(self, name):
        return self.frame.locator(f'button[aria-haspopup][aria-label^="{name}"]')

    def choose_access(self, mode):
        self.pick("Access", mode)
        expect(self.menu("Access")).to_have_text(mode)

    def result(self, status="Done", number=1):
        """Wait for the chat's `number`th result card."""
        card = self.results.nth(number - 1)
        expect(card).to_be_visible()
        assert card.get_by_role("heading").inner_text() == status, card.inner_text()
        return card
