"""A copy of the package, which a test can replace under the processes that run it."""

import shutil

import handrail

UPGRADED = "Handrail was upgraded or removed while it ran."


class Installation:
    def __init__(self, folder):
        self.package = folder / "site" / "handrail"
        shutil.copytree(handrail.__path__[0], self.package)
        self.env = {"PYTHONPATH": str(self.package.parent)}

    def remove(self):
        shutil.rmtree(self.package)

    def upgrade(self):
        """As an installer does, to a build whose modules cannot work with the old ones."""
        shutil.rmtree(self.package, ignore_errors=True)
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(
            handrail.__path__[0], self.package, ignore=ignored, copy_function=shutil.copyfile
        )
        self.pull()

    def pull(self):
        """To the same build as git does, which writes only the files that differ."""
        for file in self.package.rglob("*.py"):
            if b"displayable" in (source := file.read_bytes()):
                file.write_bytes(source.replace(b"displayable", b"fit_to_show"))
