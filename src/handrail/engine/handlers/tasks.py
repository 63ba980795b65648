from handrail.engine import moves
from handrail.engine.connection import Connection
from handrail.engine.service import Service
from handrail.protocol.changes import FileTexts
from handrail.protocol.errors import ConflictError
from handrail.protocol.methods.base import Empty, Params
from handrail.protocol.methods.tasks import (
    AnswerApproval,
    AnswerQuestion,
    ControlTask,
    Profile,
    ProfileListing,
    ReadApproval,
    StartTask,
    TakeControl,
    TaskReceipt,
)


async def task_start(engine: Service, params: StartTask, client: Connection) -> TaskReceipt:
    if engine.stop_requested:
        raise ConflictError("The engine is stopping. Try again in a moment.")
    engine.tasks.check_root()
    moves.remember_root(engine.workspace.root, engine.workspace.state_folder)
    return await engine.tasks.start(params, client)


async def task_stop(engine: Service, params: ControlTask, client: Connection) -> Empty:
    engine.tasks.interrupt(params.chat, client, "cancelled")
    return Empty()


async def task_pause(engine: Service, params: ControlTask, client: Connection) -> Empty:
    engine.tasks.interrupt(params.chat, client, "paused")
    return Empty()


async def control_take(engine: Service, params: TakeControl, client: Connection) -> Empty:
    engine.tasks.running_in(params.chat).hand_to(client, params.can_approve)
    engine.announce(params.chat)
    return Empty()


async def question_answer(engine: Service, params: AnswerQuestion, client: Connection) -> Empty:
    engine.tasks.controlled_by(params.chat, client).approvals.answer_question(params)
    return Empty()


async def profile_list(engine: Service, params: Params, client: Connection) -> ProfileListing:
    profiles = engine.workspace.caller(client.env).settings.profiles.items()
    return ProfileListing(
        [
            Profile(name, p.model, p.effort, p.access, p.max_cost, p.max_steps)
            for name, p in profiles
        ]
    )


async def approval_answer(engine: Service, params: AnswerApproval, client: Connection) -> Empty:
    engine.tasks.controlled_by(params.chat, client).approvals.answer(params)
    return Empty()


async def approval_texts(engine: Service, params: ReadApproval, client: Connection) -> FileTexts:
    if task := engine.tasks.running.get(params.chat):
        return task.approvals.texts(params.id, params.path)
    raise ConflictError("This approval is no longer open.")
