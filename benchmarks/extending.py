"""Times a step through the real engine with and without instructions, skills and hooks.

Usage: .venv/bin/python benchmarks/extending.py
"""

import tempfile
from pathlib import Path
from statistics import median

from features import Project, ScriptedModel, call, step_times

STEPS = 40
SKILL = "---\nname: s{0}\ndescription: Does thing {0}\n---\n" + "A line of advice.\n" * 100
CONFIG = "../handrail-home/config.toml"


def cases(scale: int) -> dict[str, dict[str, str]]:
    skills = {f".agents/skills/s{n}/SKILL.md": SKILL.format(n) for n in range(10 * scale)}
    return {
        f"nested AGENTS.md, {50 * scale} lines": {
            "pkg/AGENTS.md": "A rule to keep.\n" * 50 * scale
        },
        f"skills: {len(skills)}": skills,
        f"before-hooks: {scale}": {CONFIG: '[[hooks.before]]\ncommand = "true"\n' * scale},
        f"after-hooks: {scale}": {CONFIG: '[[hooks.after]]\ncommand = "true"\n' * scale},
    }


def main() -> None:
    for name, files in ({"nothing": {}} | cases(1) | cases(10)).items():
        with tempfile.TemporaryDirectory() as folder:
            model = ScriptedModel()
            project = Project(Path(folder).resolve(), model)
            try:
                for path, text in {"pkg/deep/a.py": "a = 1\n", **files}.items():
                    project.write(path, text)
                times = step_times(project, [call("read_file", path="pkg/deep/a.py")] * STEPS)
                print(f"{name:28} {median(times):6.1f} ms a step")
            finally:
                project.close()
                model.close()


if __name__ == "__main__":
    main()
