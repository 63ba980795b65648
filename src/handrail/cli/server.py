"""`handrail server`"""

import asyncio
import os

from handrail.cli import exits
from handrail.cli.arguments import Parser
from handrail.protocol.errors import UsageError


def main(argv: list[str]) -> int:
    parser = Parser("server", epilog="HANDRAIL_SERVER_* variables set the rest: docs/server.md.")
    parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", help="default: 8470; 0 takes a free one")
    parser.add_argument(
        "--database", metavar="URL", help="postgresql://USER@HOST/NAME (default: a SQLite file)"
    )
    parser.add_argument(
        "--reset-link", metavar="EMAIL", help="only print a link that sets this account's password"
    )
    flags = {name: value for name, value in vars(parser.parse_args(argv)).items() if value}
    email = flags.pop("reset_link", None)
    try:
        from handrail.server.options import read_options
        from handrail.server.serving import print_reset_link, serve
    except ModuleNotFoundError as error:
        raise UsageError(
            f"The team server needs the extra `server` ({error.name} is missing). "
            "In Handrail's checkout, run `scripts/uv tool install --force '.[server]'`."
        ) from None
    options = read_options(flags, os.environ)
    if email:
        asyncio.run(print_reset_link(options, email))
    else:
        serve(options)
    return exits.DONE
