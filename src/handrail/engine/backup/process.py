"""Starts a backup's process, passes its progress on, and ends it if its client leaves."""

import asyncio
import os
import subprocess

import msgspec

from handrail import installation
from handrail.engine.backup.orders import (
    GO_AHEAD,
    Failed,
    Finished,
    Order,
    Progressed,
    Report,
)
from handrail.engine.connection import Connection
from handrail.engine.inspectors.base import report_progress
from handrail.engine.service import Service
from handrail.protocol.errors import ConflictError, HandrailError
from handrail.records.backup import vault


async def carry_out(engine: Service, order: Order, client: Connection) -> Finished | Failed:
    private = dict.fromkeys(("SQLITE_TMPDIR", "TMP"), order.state_folder)  # TMP is for Windows
    worker = subprocess.Popen(
        installation.python("-m", "handrail.engine.backup.worker"),
        env=os.environ | private,
        bufsize=-1,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    engine.is_backing_up = True
    try:
        _send(worker, msgspec.json.encode(order) + b"\n")
        while True:
            report = await asyncio.to_thread(_next_report, worker)
            if isinstance(report, Failed | Finished):
                return report
            if client.is_closed:
                raise ConflictError("The client has left.")
            if isinstance(report, Progressed):
                report_progress(client, report.text)
            elif order.action == "restore":
                return _let_it_write(engine, worker, client)
            else:
                _send(worker, GO_AHEAD)
    finally:
        worker.kill()
        await asyncio.to_thread(worker.communicate)
        if order.action == "create":
            vault.discard(vault.draft_path(os.path.dirname(order.archive), order.state_folder))
        engine.is_backing_up = False


def _let_it_write(
    engine: Service, worker: subprocess.Popen[bytes], client: Connection
) -> Finished | Failed:
    """The engine stands still meanwhile, since any write of its own would find the file locked."""
    if engine.tasks.are_at_work:
        raise ConflictError("A task has begun. Nothing was changed. Restore when it has ended.")
    report_progress(client, "Adding the chats")
    _send(worker, GO_AHEAD)
    report = _next_report(worker)
    assert isinstance(report, Failed | Finished)
    return report


def _send(worker: subprocess.Popen[bytes], line: bytes) -> None:
    assert worker.stdin
    worker.stdin.write(line)
    worker.stdin.flush()


def _next_report(worker: subprocess.Popen[bytes]) -> Report:
    assert worker.stdout
    if not (line := worker.stdout.readline()).endswith(b"\n"):
        message = "The backup's process ended early. Try again; `handrail doctor` names the log."
        return Failed(HandrailError.code, message)
    report: Report = msgspec.json.decode(line, type=Report)
    return report
