"""`handrail usage`: tokens and cost in all workspaces, and the caps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from handrail.cli import exits
from handrail.cli.arguments import Parser, positive
from handrail.cli.listing import print_rows
from handrail.cli.text import show
from handrail.cli.views.json_lines import print_json
from handrail.cli.workspace import connect_here, mutation
from handrail.protocol.money import dollars

if TYPE_CHECKING:
    from handrail.rpc.client import Json

_MOST_DAYS = 366
_COLUMNS = ("REQUESTS", "TOKENS IN", "CACHED", "OUT", "COST")


def main(argv: list[str]) -> int:
    parser = Parser("usage", epilog="A cap is a number, none or default.")
    parser.add_argument(
        "--days", type=positive, default=30, metavar="N", help="the last N days (default: 30)"
    )
    for name in ("task", "day", "month"):
        parser.add_argument(f"--per-{name}", dest=name, metavar="USD", help=f"set a {name}'s cap")
    parser.add_argument(
        "--tokens-per-task", dest="tokens", metavar="N", help="set the cap for unknown prices"
    )
    parser.add_json()
    options = parser.parse_args(argv)
    if options.days > _MOST_DAYS:
        parser.error(f"--days is at most {_MOST_DAYS}")
    given = {name: getattr(options, name) for name in ("task", "day", "month", "tokens")}
    changes = {name: text for name, text in given.items() if text is not None}
    client = connect_here()
    if changes:
        caps = client.call("caps/save", mutation(caps=changes))
    else:
        caps = client.call("caps/read", {})
    if changes and not options.json:
        show(f"Saved. {caps['summary']}")
        return exits.DONE
    report = client.call("usage/read", {"days": options.days})
    if options.json:
        print_json({"caps": {cap["name"]: cap["limit"] for cap in caps["caps"]}, **report})
    else:
        _show(report, options.days)
        show(f"\n{caps['summary']} To change a cap, see `handrail usage --help`.")
    return exits.DONE


def _show(report: Json, days: int) -> None:
    periods = [_period("Today", report["today"]), _period("This month", report["month"])]
    print_rows([("", "SETTLED", "RESERVED", "UNRESOLVED", "CAP"), *periods])
    if not report["models"]:
        show(f"\nNo requests in the last {days} days." if days > 1 else "\nNo requests today.")
        return
    used = [day for day in report["days"] if day["requests"]]
    for heading, lines in (("DAY", used), ("MODEL", [*report["models"], report["total"]])):
        show("")
        print_rows([(heading, *_COLUMNS), *map(_row, lines)])
    if estimated := report["total"]["estimated_tokens"]:
        show(f"\nAbout {estimated:,} more tokens were not counted by their provider.")
    if report["comparison"]:
        show(f"\n{report['comparison']}")


def _period(name: str, period: Json) -> tuple[str, ...]:
    amounts = (period[f"{kind}_usd"] for kind in ("settled", "reserved", "unresolved", "cap"))
    return name, *("none" if usd is None else dollars(usd) for usd in amounts)


def _row(line: Json) -> tuple[str, ...]:
    tokens = (line["usage"][f"{kind}_tokens"] for kind in ("input", "cached_input", "output"))
    return line["name"], *(f"{number:,}" for number in (line["requests"], *tokens)), line["cost"]
