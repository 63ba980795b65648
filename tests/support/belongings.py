"""One of everything that an organization can have, each made when it is first asked for."""

import secrets
from contextlib import contextmanager
from functools import cached_property
from types import SimpleNamespace

from support.canned_server import CannedServer
from support.scripted_model import ScriptedModel
from support.team_models import enable_model
from support.workflows import chain


@contextmanager
def stand_ins():
    """Where a request may point the server: a model, and a site that is also an OIDC issuer."""
    model = ScriptedModel()
    with CannedServer() as site:
        pages = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")
        site.answer("/.well-known/openid-configuration", dict.fromkeys(pages, site.url))
        yield SimpleNamespace(model=model.url, site=site.url)
    model.close()


class Belongings:
    """What is personal is `holder`'s. Every name holds `mark`, by which a leak is seen."""

    def __init__(self, team, places, role="owner", holder=None):
        self.team, self.places, self.mark = team, places, f"mark{secrets.token_hex(4)}"
        self.organization = team.organization(self.mark)
        self.org, self.holder = self.organization.id, self.organization.join(role, holder)
        self.link_token = secrets.token_urlsafe(32)

    def _make(self, by, path, **body):
        return by.ok("POST", f"{self.organization.api}/{path}", body)["id"]

    def _make_part(self, by, path, **body):
        return self._make(by, f"agents/{self.agent}/{path}", **body)

    @cached_property
    def user(self):
        return self.organization.join("member", self.team.person(self.mark)).id

    @cached_property
    def key(self):
        return self.holder.ok("POST", "/api/me/keys", {"name": "personal"})["id"]

    @cached_property
    def invitation(self):
        return self._make(self.organization.owner, "invitations", email=f"{self.mark}@example.com")

    @cached_property
    def model(self):
        return enable_model(
            self.organization, self.places.model, name=self.mark, provider=self.mark
        )

    @cached_property
    def provider(self):
        return self.model and self.mark

    @cached_property
    def agent(self):
        owner = self.organization.owner
        agent = self._make(owner, "agents", name=self.mark, model=self.model)
        owner.ok("PUT", f"{self.organization.api}/agents/{agent}/editor-access", {"confirm": True})
        return agent

    @cached_property
    def skill(self):
        return self._make_part(self.organization.owner, "skills", text=skill_text(self.mark))

    @cached_property
    def integration(self):
        where = {"name": self.mark, "url": self.places.site}
        return self._make_part(self.organization.owner, "integrations", **where)

    @cached_property
    def credential(self):
        what = {"name": self.mark, "url": self.places.site, "headers": {"Authorization": "plain"}}
        return self._make(self.organization.owner, "credentials", **what)

    @cached_property
    def memory(self):
        return self._make_part(self.holder, "memories", text=self.mark)

    @cached_property
    def routine(self):
        when = {"cron": "0 3 1 1 *", "time_zone": "UTC", "enabled": False}
        return self._make_part(self.holder, "routines", name=self.mark, prompt=self.mark, **when)

    @cached_property
    def chat(self):
        return self._make(self.holder, "chats", agent=self.agent, title=self.mark)

    @cached_property
    def file(self):
        import handrail.server.areas  # noqa: F401 (defines the tables that this one refers to)
        from handrail.server.abilities.tables import SentFile

        sent = SentFile(chat_id=self.chat, name="sent", size=12, content=self.mark.encode())
        self.team.add(sent)
        return sent.id

    @cached_property
    def workflow(self):
        return self._make(self.organization.owner, "workflows", name=self.mark, graph=chain())

    @cached_property
    def run(self):
        return self._make(self.holder, f"workflows/{self.workflow}/runs", user_prompt=self.mark)

    @cached_property
    def link(self):
        message = {"agent": self.agent, "chat": None, "words": words(self.mark), "read_only": False}
        path, headers = (
            f"{self.organization.api}/editor/message",
            {"Handrail-Link": self.link_token},
        )
        self.holder.ok("POST", path, message, headers=headers)
        return self.link_token


def skill_text(name):
    return f"---\nname: {name}\ndescription: For tests.\n---\nDo it."


def words(text):
    return {"text": text, "context": "", "images": [], "standing": {}}
