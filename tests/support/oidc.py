"""npm's oidc-provider, to stand for Google or for an organization's own provider.

with OidcProvider() as oidc:
    oidc.serve(org)                     # or start_team(**oidc.as_google), then oidc.greet(team)
    account = oidc.account("ada@example.com")
    oidc.sign_in_on(page, account)      # in Playwright, once the portal has sent the browser here
"""

import secrets
import subprocess
from pathlib import Path

import httpx

from support.npm_packages import node_modules

SECRET = "a secret with +/:%&= in it, which need quoting"


class OidcProvider:
    def __enter__(self):
        package = node_modules() / "oidc-provider/lib/index.js"
        command = ["node", Path(__file__).with_name("oidc_provider.mjs"), package]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.issuer = next(line for line in self._process.stdout if "Listening" in line).split()[-1]
        self._http = httpx.Client(base_url=self.issuer, verify=False, trust_env=False, timeout=60)
        return self

    def __exit__(self, *_):
        self._http.close()
        self._process.communicate()

    def register(self, client_id, redirect_uri):
        """What an admin types into Handrail."""
        names = {"x-client-id": client_id, "x-client-secret": SECRET}
        client = {"redirect_uris": [redirect_uri]}
        self._http.post("/reg", json=client, headers=names).raise_for_status()
        return {"issuer": self.issuer, "client_id": client_id, "client_secret": SECRET}

    def serve(self, org):
        redirect_uri = org.owner.ok("GET", f"{org.api}/oidc")["redirect_uri"]
        return org.owner.ok("PUT", f"{org.api}/oidc", self.register(org.id, redirect_uri))

    @property
    def as_google(self):
        """Options of a server."""
        client = {"google_client_id": "google", "google_client_secret": SECRET}
        return {"google_issuer": self.issuer, **client}

    def greet(self, team):
        self.register("google", f"{team.url}/api/oidc/google/callback")

    def account(self, email, sub=None, token=None, signing=None, **claims):
        """`token` changes claims of its ID tokens. `signing` spoils them: "none" or "stranger"."""
        sub = sub or secrets.token_hex(8)
        claims = {"email": email, "email_verified": True, "name": "Ada Example", **claims}
        account = {"sub": sub, "claims": claims, "token": token, "signing": signing}
        self._http.post("/accounts", json=account).raise_for_status()
        return sub

    def sign_in_on(self, page, account):
        page.get_by_label("Account").fill(account)
        page.get_by_role("button", name="Sign in").click()

    def way_back(self, browser, url, account):
        """Takes an httpx client through the provider, and gives the callback it is sent to."""
        browser.cookies.delete("_session")  # the provider's, so that it asks for the account
        while url.startswith(self.issuer):
            reply = browser.get(url)
            if reply.status_code == 200:
                reply = browser.post(url, data={"account": account})
            assert reply.is_redirect, reply.text
            url = str(reply.url.join(reply.headers["location"]))
        return url

    def sign_in(self, browser, provider, account, **start):
        """Where the browser ends up."""
        url = browser.ok("POST", "/api/oidc/start", {"provider": provider, **start})["url"]
        reply = browser.get(self.way_back(browser, url, account))
        assert reply.status_code == 303, reply.text
        if (me := browser.get("/api/me")).is_success:
            browser.id, browser.email = me.json()["id"], me.json()["email"]
            browser.headers["X-CSRF-Token"] = me.json()["csrf_token"]
        return reply.headers["location"]
