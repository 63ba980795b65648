"""The race's scenarios in `auto` mode, where commands run in the sandbox, beside full access.

Usage: .venv/bin/python benchmarks/auto_mode.py [the race's options]
`auto` would ask about the race's shell scripts, so both sides run recognised commands instead.
Without a sandbox it would ask about those too, and the run would fail.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "race"))

import race
from agents import AGENTS, Handrail
from model import Call
from scenarios import PROJECT


class Full(Handrail):
    name = "full"
    program = Path(sys.executable).with_name("handrail")

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        return [self.name if word == "full" else word for word in super().arguments(prompt, resume)]

    def run(self, command: str) -> Call:
        match command.split():
            case ["sh", "tick.sh", number]:
                return super().run(f"echo finished-step-{number}.")
            case ["sh", "test.sh"]:
                return super().run("make test")
            case _:
                return super().run("make build")


class Auto(Full):
    name = "auto"


PROJECT["Makefile"] = b"test:\n\t@sh test.sh\nbuild:\n\t@sh flood.sh\n"
AGENTS.clear()
AGENTS.update(full=Full, auto=Auto)
sys.exit(race.main())
