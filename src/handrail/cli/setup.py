"""`handrail setup`: stores a provider's key and address, and picks the default model.

On a terminal it asks for what the options leave open. A key is never an argument, since other
programs can read those.
"""

import argparse
import os

from handrail.cli import exits, questions
from handrail.cli.arguments import Parser
from handrail.cli.text import say, warn
from handrail.cli.workspace import current_folder, has_keyboard
from handrail.models.addresses import checked_url
from handrail.models.providers import NAMEABLE, PROVIDERS, Provider
from handrail.protocol.errors import HandrailError, UsageError
from handrail.rpc.client import Client, connect

_OVERRIDES = ("HANDRAIL_MODEL", "HANDRAIL_BASE_URL")


def main(argv: list[str]) -> int:
    parser = Parser("setup")
    parser.add_argument("--provider", choices=PROVIDERS, metavar="NAME", help=", ".join(PROVIDERS))
    parser.add_model_options()
    parser.add_argument("--key-stdin", action="store_true", help="read the key from stdin")
    options = parser.parse_args(argv)
    asking = has_keyboard() and not options.key_stdin
    provider = _provider(options, asking)
    asks_for_access = asking and provider.name in PROVIDERS
    base_url = options.base_url or (_ask_address(provider) if asks_for_access else None)
    if base_url and provider.name in PROVIDERS:
        base_url = checked_url(provider, base_url)
    key = (
        questions.read_key()
        if options.key_stdin
        else _ask_key(provider)
        if asks_for_access
        else None
    )

    # Without the overrides, so that the check is of what was saved and the key goes nowhere else.
    env = {name: value for name, value in os.environ.items() if name not in _OVERRIDES}
    client = connect(current_folder(), env)
    saved = client.call("setup/save", {"provider": provider.name, "key": key, "base_url": base_url})
    if saved["key_store"]:
        say(f"The key is in {saved['key_store']}.")
    model = _model(client, provider, options.model, asking)
    client.call("setup/save", {"provider": provider.name, "model": model})
    say(f"The default model is {model}, saved in {saved['config_file']}.")
    say(f"{client.call('caps/read', {})['summary']} `handrail usage` shows and changes that.")
    for name in (*_OVERRIDES, *(provider.key_variables if key else ())):
        if os.environ.get(name):
            warn(f"{name} is set, and overrides what was saved. Unset it to use this setup.")
    _warn_of_routing(client, model)
    say("Next: run `handrail` in a project, or `handrail demo`.")
    return exits.DONE


def _warn_of_routing(client: Client, model: str) -> None:
    try:
        if (chosen := client.call("model/choose")["model"]) != model:
            warn(f"Routing rules choose {chosen} here. `handrail inspect routing` says why.")
    except UsageError as refusal:
        warn(str(refusal))


def _provider(options: argparse.Namespace, asking: bool) -> Provider:
    name = options.provider
    if options.model:
        named, _, model = options.model.partition(":")
        if named not in NAMEABLE or not model or name not in (None, named):
            raise UsageError(
                f"Give --model as PROVIDER:NAME, with the provider {name or ', '.join(PROVIDERS)}."
            )
        name = named
    if not name and not asking:
        raise UsageError("There is no terminal to ask on. Give --provider or --model.")
    return NAMEABLE[name or questions.choose("Provider", list(PROVIDERS))]


def _ask_address(provider: Provider) -> str | None:
    if provider.needs_key:
        return None
    usual = provider.default_url or "that of a local llama.cpp or LM Studio"
    say(f"Enter alone keeps the server's address, which at first is {usual}.")
    return questions.ask("Address") or None


def _ask_key(provider: Provider) -> str | None:
    variable = provider.key_variables[0]
    say(f"Enter alone keeps the key that is stored or in {variable}, if there is one.")
    return questions.ask("Key (hidden)", secret=True) or None


def _model(client: Client, provider: Provider, named: str | None, asking: bool) -> str:
    prefix = f"{provider.name}:"
    listing = client.call("model/list", {"model": named or f"{prefix}any"})
    offered = [entry["id"] for entry in listing["models"] if entry["id"].startswith(prefix)]
    if not offered:
        for problem in listing["problems"]:
            warn(problem)
    if named:
        if named not in offered:
            warn(f"{named} was not listed by its provider. Check with `handrail doctor`.")
        return named
    if not offered:
        remedy = "Check the key" if provider.needs_key else "Start the server with a model"
        raise HandrailError(
            f"Found no model at {provider.name}, so the default is unchanged. {remedy} and run "
            f"`handrail setup` again, or name one with --model {prefix}NAME."
        )
    usual = f"{prefix}{provider.default_model}"
    offered.sort(key=lambda model: (model != usual, "embed" in model))
    return str(questions.choose("Model", offered) if asking else offered[0])
