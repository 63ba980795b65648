"""The part of Stripe's API that plans use, with the object shapes of the SDK's version."""

import hashlib
import hmac
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

DAY = 86_400
_DAYS = {"month": 30, "year": 365}


class Stripe:
    key, secret = "sk_test_of_the_mock", "whsec_of_the_mock"

    def __init__(self):
        self.sessions, self.subscriptions = {}, {}
        self.is_down = False
        self.before_answer = None  # called once, when the next answer is ready
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stripe = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def options(self):
        """For a server that sells plans here."""
        prices = {"stripe_monthly_price": "price_month", "stripe_yearly_price": "price_year"}
        keys = {"stripe_key": self.key, "stripe_webhook_secret": self.secret}
        return {"plans": 1, "stripe_url": self.url, **keys, **prices}

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def pay(self, url, status="active"):
        """Completes the checkout at this address, and returns the subscription."""
        session = self.sessions[url.rpartition("/")[2]]
        assert session["status"] == "open"
        session["status"] = "complete"
        recurring = {"interval": session["line_items[0][price]"].removeprefix("price_")}
        item = {"object": "subscription_item", "price": {"object": "price", "recurring": recurring}}
        subscription = _new("subscription", customer=session["customer"], status=status)
        subscription |= {"cancel_at": None, "cancel_at_period_end": False, "ended_at": None}
        subscription["items"] = {"object": "list", "data": [item], "has_more": False}
        self.begin_period(subscription, days_ago=0)
        self.subscriptions[subscription["id"]] = subscription
        return subscription

    def begin_period(self, subscription, days_ago):
        item, start = subscription["items"]["data"][0], int(time.time() - days_ago * DAY)
        end = start + _DAYS[item["price"]["recurring"]["interval"]] * DAY
        item |= {"current_period_start": start, "current_period_end": end}

    def event(self, kind, about, secret=None, age=0):
        """The arguments of the POST that tells of it."""
        payload = json.dumps(_new("event", type=kind, data={"object": about}))
        moment = int(time.time() - age)
        signed = f"{moment}.{payload}".encode()
        signature = hmac.new((secret or self.secret).encode(), signed, hashlib.sha256).hexdigest()
        headers = {"Stripe-Signature": f"t={moment},v1={signature}"}
        return {"url": "/api/stripe/webhook", "content": payload, "headers": headers}

    def answer(self, method, path, form):
        match method, path.split("/")[2:]:
            case "POST", ["customers"]:
                return 200, _new("customer", **form)
            case "POST", ["checkout", "sessions"]:
                session = _new("checkout.session", status="open", **form)
                self.sessions[session["id"]] = session
                return 200, session | {"url": f"{self.url}/pay/{session['id']}"}
            case "POST", ["checkout", "sessions", id, "expire"]:
                if self.sessions[id]["status"] == "open":
                    self.sessions[id]["status"] = "expired"
                    return 200, self.sessions[id]
            case "POST", ["billing_portal", "sessions"]:
                return 200, _new("billing_portal.session", url=f"{self.url}/{form['customer']}")
            case "GET", ["subscriptions"]:
                found = [
                    s for s in self.subscriptions.values() if s["customer"] == form["customer"]
                ]
                data = [
                    s for s in found if form.get("status") == "all" or s["status"] != "canceled"
                ]
                return 200, {"object": "list", "data": data, "has_more": False}
            case "POST", ["subscriptions", id]:
                subscription = self.subscriptions[id]
                if "cancel_at_period_end" in form:
                    ends = form["cancel_at_period_end"].lower() == "true"
                    subscription["cancel_at_period_end"] = ends
                if form.get("cancel_at") == "":
                    subscription["cancel_at"] = None
                return 200, subscription
        return 400, {"error": {"type": "invalid_request_error", "message": "Not possible"}}


def _new(kind, **fields):
    id = f"{kind[:3]}_{secrets.token_hex(8)}"
    return {"id": id, "object": kind, "created": int(time.time()), **fields}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        stripe, url = self.server.stripe, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        form = dict(parse_qsl(sent or url.query, keep_blank_values=True))
        if stripe.is_down or self.headers["Authorization"] != f"Bearer {stripe.key}":
            status, value = 401, {"error": {"message": f"Invalid API Key provided: {stripe.key}"}}
        else:
            status, value = stripe.answer(self.command, url.path, form)
        body = json.dumps(value).encode()
        hook, stripe.before_answer = stripe.before_answer, None
        if hook:
            hook()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST
