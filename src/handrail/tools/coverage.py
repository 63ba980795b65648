"""Which contents the model has seen in full, and so may replace as a whole."""

from handrail.protocol.effects import Effect, WriteFile


class Coverage:
    def __init__(self) -> None:
        self._read: dict[str, set[int]] = {}  # line numbers, by the digest of the content
        self._whole: set[str] = set()

    def note_read(self, digest: str, shown: set[int], total: int) -> None:
        read = self._read.setdefault(digest, set())
        read |= shown
        if len(read) >= total:
            self._whole.add(digest)

    def note_written(self, effect: Effect) -> None:
        if isinstance(effect, WriteFile) and (after := effect.change.after):
            before = effect.change.before
            if before is None or self.is_whole(before.digest):
                self._whole.add(after.digest)

    def forget(self) -> None:
        self._read.clear()
        self._whole.clear()

    def is_whole(self, digest: str) -> bool:
        return digest in self._whole
