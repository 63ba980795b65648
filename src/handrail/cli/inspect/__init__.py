"""`handrail inspect`: shows a page of any inspector, or carries out one of its offers."""

from handrail.cli import exits
from handrail.cli.arguments import Parser, positive
from handrail.cli.inspect.changing import change
from handrail.cli.inspect.page import print_page
from handrail.cli.listing import print_rows
from handrail.cli.text import say
from handrail.cli.views.json_lines import print_json
from handrail.cli.workspace import connect_here
from handrail.protocol.inspectors import INSPECTORS

_MOST_ROWS = 200


def main(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(argv)
    if not options.name:
        if argv not in ([], ["--json"]):
            parser.error("name an inspector")
        print_json({"inspectors": INSPECTORS}) if options.json else _list_inspectors()
        return exits.DONE
    if options.do:
        if options.search or options.cursor or options.limit:
            parser.error("--search, --cursor and --limit do not go with --do")
        if stray := next((word for word in options.words if "=" not in word), None):
            parser.error(f"with --do, give values as NAME=VALUE, not {stray!r}")
        values = dict(word.split("=", 1) for word in options.words)
        return change(options.name, options.do, values, options.yes, options.digest, options.json)
    if options.yes or options.digest:
        parser.error("--yes and --digest go with --do")
    if len(options.words) > 1:
        parser.error("give one subject, or values with --do ACTION")
    if (options.limit or 0) > _MOST_ROWS:
        parser.error(f"--limit is at most {_MOST_ROWS}")
    given = {
        "inspector": options.name,
        "subject": next(iter(options.words), None),
        "search": options.search,
        "limit": options.limit,
        "cursor": options.cursor,
    }
    query = {name: value for name, value in given.items() if value}
    page = connect_here().call("inspect/read", query)
    if options.search and not page["can_search"]:
        parser.error("this page cannot be searched")
    print_json(page) if options.json else print_page(page, query)
    return exits.DONE


def _parser() -> Parser:
    parser = Parser("inspect", epilog="Each page ends with the commands that lead on from it.")
    parser.add_argument(
        "name", nargs="?", choices=INSPECTORS, metavar="NAME", help=", ".join(INSPECTORS)
    )
    parser.add_argument(
        "words", nargs="*", metavar="SUBJECT", help="such as a chat; with --do, NAME=VALUE pairs"
    )
    parser.add_argument("--search", metavar="WORDS", help="show only what has these words")
    parser.add_argument("--limit", type=positive, metavar="N", help="show N rows (default: 50)")
    parser.add_argument("--cursor", help="go on where the page before ended")
    parser.add_argument("--do", metavar="ACTION", help="preview a change, then ask")
    consent = parser.add_mutually_exclusive_group()
    consent.add_argument("--yes", action="store_true", help="apply it without asking")
    consent.add_argument("--digest", help="apply it only if it is still as previewed")
    parser.add_json()
    return parser


def _list_inspectors() -> None:
    print_rows(list(INSPECTORS.items()))
    say("\nOpen one with: handrail inspect NAME")
