"""A workflow as the agent in VS Code, reached by the names that a screen reader would use."""

from contextlib import contextmanager

from playwright.sync_api import expect

from support.l2m import WEBHOOK_PATH, L2mServer
from support.vscode_chat import config_restored


class WorkflowChat:
    def __init__(self, chat):
        self.chat, self.window = chat, chat.window
        self.nodes = chat.frame.get_by_role("list", name="Nodes").get_by_role("listitem")
        self.outcomes = chat.frame.get_by_role("region", name="Outcome")
        self.attachments = chat.frame.get_by_role("region", name="Attachment")
        self.terminal = self.window.page.locator(".terminal-wrapper.active .xterm-rows")

    def set_up(self, settings, address, key, workflow_id=""):
        """On the settings page, which stays open."""
        settings.open("Workflows")
        settings.save("Save workflow", {"Address": address, "Workflow id": workflow_id})
        settings.press("Add Key")
        self.window.answer_input("Key for the workflow server", key)
        expect(settings.row("API key")).to_contain_text("A key is stored")

    def select(self, name):
        self.window.run_command("Handrail: Select Agent")
        self.window.choose(name)
        expect(self.window.notifications).to_contain_text("answers new chats")
        self.window.run_command("Notifications: Clear All Notifications")

    def apply(self, showing):
        self.chat.answer("Apply…", showing)
        self.chat.confirm("Apply")

    def run(self, showing):
        self.chat.answer("Run", showing)
        expect(self.terminal).to_contain_text(showing)

    def close_terminals(self):
        self.window.run_command("Terminal: Kill All Terminals")
        expect(self.terminal).to_have_count(0)


@contextmanager
def stand_in_as_agent(chat, workspace):
    """Gives the stand-in for L2M, which needs no key here."""
    flow = WorkflowChat(chat)
    with L2mServer() as server, config_restored(workspace):
        server.key = None
        workspace.configure(f'[workflow]\nurl = "{server.url}"\n')
        flow.select(WEBHOOK_PATH)
        yield server
        chat.window.page.keyboard.press("Escape")
        flow.select("Local agent")
    chat.start_afresh()
