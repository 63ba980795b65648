"""`handrail editor skill`: hands the bundled skill to other agents."""

from importlib.resources import files
from pathlib import Path

from handrail.cli import exits
from handrail.cli.arguments import Parser
from handrail.cli.text import say
from handrail.protocol.errors import HandrailError

NAME = "handrail-editor"
USUAL_FOLDER = "~/.agents/skills"


def main(parser: Parser, argv: list[str]) -> int:
    parser.add_argument(
        "--install",
        nargs="?",
        const=USUAL_FOLDER,
        metavar="FOLDER",
        help=f"an agent's folder of skills, such as ~/.claude/skills (default: {USUAL_FOLDER})",
    )
    parser.add_argument("--force", action="store_true", help="replace a copy that differs")
    options = parser.parse_args(argv)
    skill = files("handrail.bridge").joinpath("SKILL.md").read_bytes()
    if options.install is None:
        print(skill.decode(), end="")
        return exits.DONE
    target = Path(options.install).expanduser() / NAME / "SKILL.md"
    try:
        if not options.force and target.exists() and target.read_bytes() != skill:
            raise HandrailError(f"{target} differs from this version. --force replaces it.")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(skill)
    except OSError as error:
        raise HandrailError(f"Cannot write {target}: {error.strerror}. Check that path.") from None
    say(f"Installed {target}")
    return exits.DONE
