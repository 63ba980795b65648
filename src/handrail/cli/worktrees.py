"""`handrail worktrees`: reviews, merges and removes what tasks did with `--worktree`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from handrail.cli import exits
from handrail.cli.arguments import Parser
from handrail.cli.changes import mention_not_covered, print_hunks
from handrail.cli.listing import print_rows
from handrail.cli.questions import confirm
from handrail.cli.text import count, one_line, say, show, warn
from handrail.cli.views.json_lines import print_json
from handrail.cli.workspace import connect_here, has_keyboard, mutation
from handrail.protocol.errors import ConflictError
from handrail.rpc.client import Client

if TYPE_CHECKING:
    from handrail.rpc.client import Json


def main(argv: list[str]) -> int:
    parser = Parser("worktrees")
    parser.add_argument(
        "action", nargs="?", choices=["list", "diff", "merge", "remove"], default="list"
    )
    parser.add_argument("chat", nargs="?", metavar="CHAT", help="needed if there are several")
    parser.add_argument("--undo", action="store_true", help="with merge: take the last one back")
    parser.add_argument("--discard", action="store_true", help="with remove: even unmerged work")
    parser.add_json()
    options = parser.parse_intermixed_args(argv)
    for flag, action in (("undo", "merge"), ("discard", "remove")):
        if getattr(options, flag) and options.action != action:
            parser.error(f"--{flag} goes with {action}")
    if options.action == "remove" and not options.chat:
        parser.error("name the chat: handrail worktrees remove CHAT")
    client = connect_here()
    if options.action == "list":
        listing = client.call("worktree/list")
        print_json(listing) if options.json else _print_worktrees(listing["worktrees"])
    elif options.action == "diff":
        changes = client.call("worktree/diff", {"chat": options.chat})
        print_json(changes) if options.json else _print_diff(changes)
    elif options.action == "merge":
        merged = client.call("worktree/merge", mutation(chat=options.chat, undo=options.undo))
        print_json(merged) if options.json else _print_merge(merged, options.undo)
        return exits.FAILED if merged["conflicts"] else exits.DONE
    else:
        _remove(client, options.chat, options.discard, may_ask=has_keyboard() and not options.json)
        print_json({"removed": options.chat}) if options.json else say("Removed the worktree.")
    return exits.DONE


def _print_worktrees(worktrees: list[Json]) -> None:
    if not worktrees:
        say('No chat has a worktree. Make one with: handrail run --worktree "PROMPT"')
    for each in worktrees:
        state = f"{count(each['unmerged'], 'file')} to merge" if each["unmerged"] else "all merged"
        state = "running" if each["is_running"] else "unreadable" if each["problem"] else state
        print_rows([(each["chat"], state, each["title"])])
        show(f"  {one_line(each['problem'] or each['path'])}")


def _print_diff(changes: Json) -> None:
    files = count(len(changes["files"]), "file")
    say(f"The worktree of chat {changes['chat']} has {files} to merge.")
    for file in changes["files"]:
        show(f"\n{one_line(file['path'])}: {file['kind']}, +{file['added']} -{file['removed']}")
        print_hunks("".join(hunk["diff"] for hunk in file["hunks"]))
    mention_not_covered(changes["not_covered"])


def _print_merge(merged: Json, is_undo: bool) -> None:
    for path in merged["files"]:
        say(f"{'Undid' if is_undo else 'Merged'} {one_line(path)}")
    for conflict in merged["conflicts"]:
        warn(f"Conflict: {one_line(conflict['path'])}. {conflict['reason']}")
        print_hunks(conflict["diff"])
    mention_not_covered(merged["not_covered"])
    if merged["conflicts"]:
        warn("Nothing was changed. Make those lines agree on one side, then try again.")
    elif not is_undo:
        warn("The changes are in your files, uncommitted. To take them back, or to tidy up:")
        warn(f"  handrail worktrees merge {merged['chat']} --undo")
        warn(f"  handrail worktrees remove {merged['chat']}")


def _remove(client: Client, chat: str, discard: bool, may_ask: bool) -> None:
    try:
        client.call("worktree/remove", mutation(chat=chat, discard=discard))
    except ConflictError as error:
        if discard or not may_ask or client.call("chat/open", {"chat": chat})["running"]:
            raise
        say(str(error).partition("\n")[0])
        if not confirm("Delete it for good?"):
            raise ConflictError("The worktree was kept.") from None
        client.call("worktree/remove", mutation(chat=chat, discard=True))
