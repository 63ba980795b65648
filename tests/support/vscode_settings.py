"""The settings and the inspectors, reached by the roles and names a screen reader would use."""

from playwright.sync_api import expect

SECTIONS = [
    *("General", "Account", "Models and keys", "Connectors", "Configuration"),
    *("Personalization", "Permissions", "MCP servers", "Workflows", "Usage", "Privacy"),
]
_FRAME = 'iframe.webview.ready[src*="extensionId=handrail"]:not([src*="purpose=webviewView"])'


class SettingsPage:
    command = "Handrail: Open Settings"

    def __init__(self, window):
        self.window = window
        self.frame = window.page.frame_locator(_FRAME).frame_locator("#active-frame")
        self.main = self.frame.get_by_role("main")
        self.status = self.frame.get_by_role("status")
        self.alert = self.frame.get_by_role("alert")

    def open(self, section):
        self.window.run_command(self.command)
        self.turn_to(section)

    def turn_to(self, section):
        self.frame.get_by_role("navigation").get_by_role("button", name=section).click()
        expect(self.frame.get_by_role("heading", level=1)).to_have_text(section)
        expect(self.main).to_have_attribute("aria-busy", "false")

    def close(self):
        self.window.close_editors()
        expect(self.window.page.locator(_FRAME)).to_have_count(0)

    def row(self, label):
        return self.main.get_by_role("group", name=label, exact=True)

    def press(self, button, row=None):
        within = self.row(row) if row else self.main
        within.get_by_role("button", name=button, exact=True).click()

    def save(self, button, fields):
        for label, text in fields.items():
            self.main.get_by_label(label, exact=True).fill(text)
        self.press(button)


class InspectorsPage(SettingsPage):
    command = "Handrail: Open Inspectors"

    def row(self, text):
        return self.main.get_by_role("row").filter(has_text=text)

    def open_row(self, text):
        """The list stays until the row's page has come, and has buttons of the same names."""
        link = self.row(text).get_by_role("rowheader").get_by_role("button")
        opened = self.main.get_by_role("rowheader").get_by_role(
            "button", name=link.inner_text(), exact=True
        )
        link.click()
        expect(opened).to_have_count(0)

    def search(self, words):
        self.main.get_by_role("searchbox").fill(words)
        self.main.get_by_role("searchbox").press("Enter")
