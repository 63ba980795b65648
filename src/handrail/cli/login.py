"""`handrail login`: signs in to a team server. Arguments are public, so none is a key."""

from handrail.cli import exits
from handrail.cli.account import choose_organization
from handrail.cli.arguments import Parser
from handrail.cli.desktop import open_page
from handrail.cli.questions import ask, read_key
from handrail.cli.text import say
from handrail.cli.workspace import connect_here, has_keyboard


def main(argv: list[str]) -> int:
    parser = Parser("login")
    parser.add_argument("address", nargs="?", metavar="ADDRESS", help="default: the last one used")
    parser.add_argument(
        "--key-stdin",
        action="store_true",
        help="use a personal API key, read from stdin or typed at a hidden prompt",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page to open")
    options = parser.parse_args(argv)
    client, address = connect_here(), options.address
    if not address and has_keyboard() and not client.call("account/standing")["address"]:
        address = ask("Address of the team server")
    if options.key_stdin:
        outcome = client.call("account/use_key", {"address": address, "key": read_key()})
    else:
        page = client.call("account/login", {"address": address})
        say(f"Open this page on any device:\n  {page['url']}")
        say(f"Approve it only if it shows the code {page['user_code']}. Waiting...")
        if not options.no_browser:
            open_page(page["url"])
        outcome = client.call("account/await_login")
    say(outcome["text"])
    say(f"The key is in {outcome['key_store']}.")
    if outcome["needs_organization"] and has_keyboard():
        choose_organization(client, None)
    elif outcome["needs_organization"]:
        say("Select an organization for this folder: handrail account organization NAME")
    say("Next: `handrail models` lists your team's models, `handrail account agent` its agents.")
    return exits.DONE
