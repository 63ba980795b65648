"""The inspectors, each a module of `handrail.engine.inspectors`. Light enough for any client."""

from typing import Literal

Inspector = Literal[
    "history",
    "memory",
    "evidence",
    "cost",
    "policy",
    "routing",
    "optimization",
    "pruning",
    "publication",
]
INSPECTORS: dict[Inspector, str] = {
    "history": "Chats and their events, with full-text search",
    "memory": "Facts about the workspace, and their versions",
    "evidence": "What the model was sent, and each call's result",
    "cost": "Spending by task, day and model",
    "policy": "The rules, and why each action was allowed or not",
    "routing": "Which model is chosen for what, and why",
    "optimization": "How the models have done, and a routing change to try",
    "pruning": "Exclude chats from recall, or purge them",
    "publication": "Encrypted backups",
}
