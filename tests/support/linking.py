"""A project whose user is signed in to a team server, where an agent has Editor access."""

from support.hosted import HostedChat, make_agent
from support.signing_in import sign_in


class Linked:
    """The scripted model is the server's: the project has none. `server` is where it signs in."""

    def __init__(self, project, org, server=None, instructions=""):
        self.project, self.org = project, org
        self.agent = make_agent(org, project.model, instructions)
        self.switch = f"{org.api}/agents/{self.agent}/editor-access"
        self.turn_on()
        sign_in(project, server or org.team, org.member)
        del project.env["HANDRAIL_MODEL"], project.env["HANDRAIL_BASE_URL"]

    def turn_on(self):
        self.org.admin.ok("PUT", self.switch, {"confirm": True})

    def turn_off(self):
        self.org.admin.ok("DELETE", self.switch)

    def configure(self, text):
        """It follows the [team] table, so it may begin with more of that."""
        config = self.project.home / "config.toml"
        config.write_text(f"{config.read_text().rstrip()}\n{text}\n")

    def run(self, *steps, access="ask", options=(), **more):
        options = ("--agent", "Helper", *options)
        return self.project.run(*steps, access=access, options=options, **more)

    def start(self, *steps, **params):
        return self.project.start(*steps, **{"agent": "Helper", "access": "ask", **params})

    def in_portal(self, person=None):
        person = person or self.org.member
        (chat,) = person.ok("GET", f"{self.org.api}/chats")["items"]
        return HostedChat(self.org, self.agent, person, chat["id"])


def shown(task, kind):
    """The chat's items of that kind, as a client that opens it now gets them."""
    items = task.client.call("chat/open", {"chat": task.chat})["items"]
    return [item for item in items if item["type"] == kind]
