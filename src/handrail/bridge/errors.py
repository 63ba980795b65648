"""Why a request did not get an answer from a window."""

from handrail.protocol.errors import HandrailError

HOW_TO_ENABLE = (
    'In a trusted VS Code window on this machine, run "Handrail: Enable Editor Bridge". '
    "`handrail editor doctor` says more."
)


class BridgeError(HandrailError):
    def __init__(self, kind: str, message: str, details: object = None) -> None:
        super().__init__(message)
        self.kind, self.details = kind, details

    def envelope(self, id: object, window_id: str | None = None) -> dict[str, object]:
        """In the shape of a window's own failures."""
        error = {"code": self.kind, "message": str(self), "details": self.details}
        present = {name: value for name, value in error.items() if value is not None}
        return {"id": id, "ok": False, "error": present, "windowId": window_id}


class GoneError(BridgeError):
    """The record is stale. Nothing was sent, so another window may be tried."""

    def __init__(self, window_id: str) -> None:
        super().__init__("window-not-found", f"The window {window_id} is gone. {HOW_TO_ENABLE}")
