"""Uses the team server's portal as a person does: by the names of links, buttons and fields."""

from playwright.sync_api import expect
from yarl import URL

from support.chromium import PATIENCE_SECONDS
from support.team import PASSWORD

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}


class Portal:
    """A browser profile of its own. `faults` gathers script errors and what the CSP blocked."""

    def __init__(self, browser, url, phone=False):
        device = (
            {"viewport": PHONE, "has_touch": True, "is_mobile": True}
            if phone
            else {"viewport": DESKTOP}
        )
        self.url, self.faults = url, []
        self.context = browser.new_context(locale="en-US", timezone_id="UTC", **device)
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page = page = self.context.new_page()
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._note)
        self.heading = page.get_by_role("heading", level=1)
        self.dialog = page.get_by_role("dialog").last
        self.alert = page.get_by_role("alert")
        self.toast = page.locator(".toast")
        self.composer = page.get_by_label("Message", exact=True)
        self.messages = page.get_by_role("region", name="Messages")
        self.history = page.get_by_role("navigation", name="Chats")

    def _note(self, message):
        # Chromium logs each refusal of the API, which the portal shows by itself.
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)

    def close(self):
        self.context.close()

    def become(self, person):
        """Takes over the session of a `support.team.Person`."""
        self.context.add_cookies(
            [
                {"name": name, "value": value, "url": self.url}
                for name, value in person.cookies.items()
            ]
        )
        return self

    def open(self, address="/"):
        self.page.goto(str(URL(self.url).join(URL(address))))
        return self

    def shows(self, heading):
        expect(self.heading).to_have_text(heading)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def section(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def switch(self, name):
        return self.page.get_by_role("switch", name=name)

    def fill(self, fields, within=None):
        """By label. True or False for a check box, and for a list the words of the choice."""
        for label, value in fields.items():
            control = (within or self.page).get_by_label(label, exact=True)
            if isinstance(value, bool):
                control.set_checked(value)
            elif control.evaluate("control => control.tagName") == "SELECT":
                control.select_option(label=value)
            else:
                control.fill(str(value))

    def submit(self, verb, fields=None, within=None):
        self.fill(fields or {}, within)
        self.button(verb, within).click()

    def answer(self, verb, fields=None):
        """Submits the dialog on top, and waits for it to close."""
        self.fill(fields or {}, self.dialog)
        shown = self.dialog.element_handle()
        self.button(verb, self.dialog).click()
        shown.wait_for_element_state("hidden")

    def shown_once(self, name):
        """The key or link in the dialog, which is then closed."""
        text = self.dialog.get_by_role("group", name=name).locator("code").inner_text()
        self.answer("Done")
        return text

    def set_up(self, link, email, name="Owner", organization="Example"):
        fields = {"Your name": name, "Email": email, "Password": PASSWORD}
        self.open(link).submit("Create account", {**fields, "Organization": organization})
        self.shows("Agents")

    def sign_in(self, email, password=PASSWORD):
        self.submit("Sign in", {"Email": email, "Password": password})

    def invite(self, email, role="Member"):
        """On a server that sends no mail, `shown_once("invitation link")` then has the link."""
        self.follow("Members")
        self.press("Invite")
        self.answer("Invite", {"Email": email, "Role": role})

    def set_up_provider(self, register):
        """`register(redirect_uri)` gives the issuer, client_id and client_secret."""
        self.follow("Organization")
        self.press("Set up a provider")
        client = register(self.dialog.locator("code").inner_text())
        labels = {"issuer": "Issuer", "client_id": "Client ID", "client_secret": "Client secret"}
        self.answer("Save", {label: client[name] for name, label in labels.items()})

    def add_model(self, url, name="scripted", provider="local"):
        self.follow("Models")
        self.press("Add a provider")
        self.answer(
            "Add provider", {"Provider": "OpenAI-compatible", "Address": url, "Name": provider}
        )
        self.answer("Enable", {"Model": name})

    def create_agent(self, name, instructions=""):
        self.follow("Agents")
        self.press("New agent")
        self.answer("Create agent", {"Name": name, "Instructions": instructions})
        self.shows(name)

    def set_editor_access(self, on):
        """On any page of the agent."""
        self.follow("Settings")
        self.switch("Editor access").click()
        if on:
            self.answer("Turn on")
        expect(self.switch("Editor access")).to_be_checked(checked=on)

    def send(self, text):
        self.composer.fill(text)
        self.press("Send")
        expect(self.messages.locator(".bubble p").last).to_have_text(text)

    def ask(self, text, answer):
        self.send(text)
        expect(self.messages).to_contain_text(answer)
        expect(self.button("Send")).to_be_visible()
