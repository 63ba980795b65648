"""`handrail account`: who is signed in, and this folder's organization and agent."""

from collections import Counter

from handrail.cli import exits, questions
from handrail.cli.arguments import Parser, agent_named
from handrail.cli.listing import print_facts, print_rows
from handrail.cli.text import say, warn
from handrail.cli.views.json_lines import print_json
from handrail.cli.workspace import connect_here, has_keyboard
from handrail.protocol.errors import UsageError
from handrail.rpc.client import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.rpc.client import Json

_EPILOG = """\
  handrail account                       the account, the plan and the selection
  handrail account organization [NAME]   select one for this folder
  handrail account agent [NAME | local]  select who answers in this folder
  handrail account agent workflow[:NAME] or let a workflow answer

Without a NAME it asks, or with no terminal lists the choices.
"""
_LOCAL = {"id": "local", "name": "local"}
_SIGNED_OUT = "You are not signed in. To use a team server, run `handrail login ADDRESS`."


def main(argv: list[str]) -> int:
    parser = Parser("account", epilog=_EPILOG)
    parser.add_argument("what", nargs="?", choices=["organization", "agent"])
    parser.add_argument("name", nargs="?", metavar="NAME", help="a name or an id")
    parser.add_json()
    options = parser.parse_args(argv)
    client = connect_here()
    if not options.what:
        return _show(client.call("account/read"), options.json)
    choose = choose_organization if options.what == "organization" else _choose_agent
    choose(client, options.name, options.json)
    return exits.DONE


def choose_organization(client: Client, name: str | None, as_json: bool = False) -> None:
    if not name:
        account = client.call("account/read")
        if not (account["user"] and account["user"]["organizations"]):
            raise UsageError(account["problem"] or _SIGNED_OUT)
        offered, current = account["user"]["organizations"], account["selection"]["organization"]
        name = _ask_or_list("Organization", offered, current, as_json)
    if name:
        _report(client.call("account/select_organization", {"organization": name}), as_json)


def _choose_agent(client: Client, name: str | None, as_json: bool) -> None:
    if not name:
        standing, workflows = client.call("account/standing"), client.call("workflow/list")
        is_teamless = workflows["workflows"] and not standing["address"]
        agents = [] if is_teamless else client.call("account/agents")["agents"]
        flows = ({**each, "name": f"{each['name']} (workflow)"} for each in workflows["workflows"])
        offered, current = [_LOCAL, *agents, *flows], standing["selection"]["agent"] or _LOCAL
        if offered == [_LOCAL] and not as_json:
            warn("No hosted agent has Editor access. An admin turns it on in the portal.")
        name = _ask_or_list("Agent", offered, current, as_json)
    if name:
        agent = agent_named(name) or None
        _report(client.call("account/select_agent", {"agent": agent}), as_json)


def _ask_or_list(
    what: str, offered: "list[Json]", current: "Json | None", as_json: bool
) -> str | None:
    selected = current and current["id"]
    if as_json:
        print_json({"choices": offered, "selected": selected})
    elif not has_keyboard():
        print_rows([["*" * (e["id"] == selected), e["id"], e["name"]] for e in offered])
    else:
        uses = Counter(each["name"] for each in offered)
        ids = {
            each["name"] + f" ({each['id']})" * (uses[each["name"]] > 1): str(each["id"])
            for each in sorted(offered, key=lambda each: each["id"] != selected)  # Enter keeps it
        }
        return ids[questions.choose(what, list(ids))]
    return None


def _report(selection: "Json", as_json: bool) -> None:
    if as_json:
        print_json(selection)
    else:
        print_facts(_selected(selection))


def _show(account: "Json", as_json: bool) -> int:
    if as_json:
        print_json(account)
    elif not account["has_key"] and not account["problem"]:
        say(_SIGNED_OUT)
        if account["selection"]["agent"]:  # a workflow needs no account
            print_facts(_selected(account["selection"]))
    else:
        user = account["user"]
        who = {
            "Server": account["address"],
            "Account": user and f"{user['name']} <{user['email']}>",
        }
        print_facts({**who, **_selected(account["selection"]), "Plan": account["plan"]})
        if account["problem"]:
            warn(account["problem"])
    return exits.FAILED if account["problem"] or not account["user"] else exits.DONE


def _selected(selection: "Json") -> dict[str, str | None]:
    organization, agent = selection["organization"], selection["agent"]
    kind = "workflow" if agent and agent["id"].startswith("workflow:") else "hosted"
    return {
        "Organization": organization and organization["name"],
        "Agent": f"{agent['name']} ({kind})" if agent else "local",
    }
