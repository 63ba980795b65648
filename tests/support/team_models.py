"""Gives an organization a model, and calls it through the gateway."""

from support.project import wait_until

PROVIDER_KEY = "sk-organization/key-0123456789"


def enable_model(org, model, kind="openai-compatible", name="scripted", provider="local", **chosen):
    """`model` is the scripted one, or an address. Returns the id, such as team:local/scripted."""
    url = model if isinstance(model, str) else model.url
    where = {"name": provider, "kind": kind, "base_url": url, "key": PROVIDER_KEY}
    org.owner.ok("POST", f"{org.api}/providers", where)
    path = f"{org.api}/providers/{provider}/models"
    return org.owner.ok("PUT", path, {"name": name, **chosen})["id"]


def set_budgets(org, organization=None, member=None):
    budgets = {"organization_usd": organization, "member_usd": member}
    org.owner.ok("PUT", f"{org.api}/budgets", budgets)


def chat_request(**more):
    messages = [{"role": "user", "content": "Hello."}]
    return {"model": "scripted", "stream": True, "messages": messages, **more}


def chat_path(org):
    return f"{org.api}/gateway/local/chat/completions"


def ask(org, person, **more):
    return person.post(chat_path(org), json=chat_request(**more))


def settled_usage(org, person, requests):
    """A request is settled just after its reply has ended."""

    def settled():
        usage = person.ok("GET", f"{org.api}/usage/me")
        return usage["requests"] >= requests and usage

    return wait_until(settled)
