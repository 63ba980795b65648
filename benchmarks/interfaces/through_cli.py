"""Each use is a whole `handrail` process, with the engine running."""

from interface import Interface


class Cli(Interface):
    title = "CLI"

    def task(self, prompt: str, chat: str | None = None, *options: str) -> str | None:
        self._run("run", "--access", "auto", *(["--chat", chat] if chat else []), *options, prompt)
        return chat  # None stands for the latest

    def attach(self, path: str) -> None:
        self.task("Look.", None, "--image" if path.endswith(".png") else "--pin", path)

    def open(self, chat: str) -> None:
        self._run("chats", "show", chat)

    def export(self, chat: str) -> None:
        self._run("chats", "export", chat)

    def diff(self, _: None) -> None:
        assert "+# edit" in self._run("diff")

    def undo(self, _: None) -> None:
        self._run("undo")

    def delete(self, chat: str) -> None:
        self._run("chats", "delete", chat)

    def list_chats(self) -> None:
        self._run("chats")

    def search_chats(self, word: str) -> None:
        assert f"About the {word}" in self._run("inspect", "history", "--search", word)

    def _run(self, *arguments: str) -> str:
        done = self.project.cli(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout
