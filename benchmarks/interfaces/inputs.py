"""What the features work on. All text is other people's: the installed libraries and Python's."""

import math
import shutil
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

from support.pictures import noise

LIBRARIES, STANDARD = Path(sysconfig.get_path("purelib")), Path(sysconfig.get_path("stdlib"))
USUAL = {
    "files": 500,
    "lines": 2000,
    "answer_kb": 4,
    "prompt_kb": 5,
    "image_kb": 300,
    "output_mb": 1,
    "steps": 20,
    "edits": 10,
    "tasks": 10,
    "chats": 30,
}
FIRST_LINE = "# The long file."
WINDOW_TOKENS = 1_000_000  # so that no task is compacted


class Inputs:
    """Writes a project into `root`. Each size of `USUAL` is an attribute, times `scale`."""

    def __init__(self, root: Path, scale: int) -> None:
        vars(self).update({name: size * scale for name, size in USUAL.items()})
        self.root = root
        self.paths = self._copy_libraries()
        self.sources = [path for path in self.paths if self.unique_line(path)]
        self.long_text = _modules(self.lines)
        self.markdown = _readmes()
        (root / "long.py").write_text(self.long_text)
        (root / ".gitignore").write_text("output.log\n")
        (root / "output.log").write_text(_filled(self.long_text, self.output_mb * 10**6))
        (root / "image.png").write_bytes(noise(math.isqrt(self.image_kb * 1000 // 3)))

    def prose(self, characters: int) -> str:
        return _filled(self.markdown, characters)

    def unique_line(self, path: str) -> str | None:
        """A definition that an edit can name."""
        text = (self.root / path).read_text(errors="replace")
        heads = (line for line in text.split("\n") if line.startswith(("def ", "class ")))
        return next((line for line in heads if line.endswith(":") and text.count(line) == 1), None)

    def _copy_libraries(self) -> list[str]:
        found = sorted(LIBRARIES.rglob("*.py"))
        assert len(found) >= self.files, "too few libraries are installed: run scripts/setup"
        chosen = [found[n * len(found) // self.files] for n in range(self.files)]
        paths = [f"lib/{file.relative_to(LIBRARIES)}" for file in chosen]
        for file, path in zip(chosen, paths, strict=True):
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, self.root / path)
        return paths


def _modules(lines: int) -> str:
    """Whole modules of the standard library, so that it is valid Python."""
    text, left = f"{FIRST_LINE}\n", lines
    for file in sorted(STANDARD.glob("[a-z]*.py")):
        if (count := (module := file.read_text()).count("\n")) <= left:
            text, left = text + module, left - count
    return text


def _readmes() -> str:
    about = sorted((found.metadata for found in distributions()), key=lambda one: one["Name"])
    return "\n".join(
        one["Description"]
        for one in about
        if "markdown" in one.get("Description-Content-Type", "") and one["Name"] != "handrail"
    )


def _filled(text: str, characters: int) -> str:
    return (text * (characters // len(text) + 1))[:characters]
