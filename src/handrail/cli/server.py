"""`handrail server`"""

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
    flags = {name: value for name, value in vars(parser.parse_args(argv)).items() if value}
    try:
        from handrail.server.options import read_options
        from handrail.server.serving import serve
    except ModuleNotFoundError as error:
        raise UsageError(
            f"The team server needs the extra `server` ({error.name} is missing). "
            "Install Handrail again as 'handrail[server]'."
        ) from None
    serve(read_options(flags, os.environ))
    return exits.DONE
