"""`handrail logout`: revokes the key on the team server, and forgets it."""

from handrail.cli import exits
from handrail.cli.arguments import Parser
from handrail.cli.text import say, warn
from handrail.cli.workspace import connect_here


def main(argv: list[str]) -> int:
    Parser("logout").parse_args(argv)
    outcome = connect_here().call("account/logout")
    (say if outcome["is_revoked"] else warn)(outcome["text"])
    return exits.DONE if outcome["is_revoked"] else exits.FAILED
