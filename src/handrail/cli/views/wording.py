"""The words for steps and results, shared by plain and coloured output."""

from __future__ import annotations

from handrail.cli.text import count, exact, one_line, visible
from handrail.protocol.money import dollars

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handrail.rpc.client import Json

    Line = list[tuple[str, str]]  # pieces of text, each with the style it has on a terminal
    Row = tuple[str, str, str]  # a mark, the text that hangs beside it, and their style

_STATUS_STYLES = {"done": "green", "failed": "red", "paused": "yellow", "cancelled": "yellow"}
_STEPS = {"todo": ("  [ ]", ""), "doing": ("  [>]", "cyan"), "done": ("  [x]", "green")}
_CALL_WORDS = {"unknown": "outcome unknown", "not_run": "not run"}


def outcome(tool: Json) -> str:
    """Such as "+3 -1", "exit 1" or "declined"."""
    summary = visible(tool["summary"]).strip()
    for name in tool["screenshots"]:
        summary += f"; to save its picture: handrail screenshot {name}"
    status: str = tool["status"]
    word = _CALL_WORDS.get(status, status)
    if status in ("done", "failed") or word in summary.lower():
        return summary or word
    return f"{word}: {summary}" if summary else word


def rows(item: Json) -> list[Row]:
    """For the items that look the same in every view."""
    match item["type"]:
        case "steer":
            attached = "".join(f"\nWith {name}" for name in item["attached"])
            return [("> Steered:", item["text"] + attached, "bold")]
        case "plan":
            return plan(item["plan"], item.get("earlier"))
        case "question":
            choices = [(f"  {n}.", text, "") for n, text in enumerate(item["choices"], 1)]
            endings = {"answered": [("  >", item["answer"], "bold")], "open": []}
            ending = endings.get(item["state"], [("  -", "Not answered", "yellow")])
            return [("?", item["text"], "bold"), *choices, *ending]
        case "subagent":
            facts = f"{item['status']}, {count(item['steps'], 'step')}, {price(item['cost_usd'])}"
            style = _STATUS_STYLES.get(item["status"], "")
            said = [(" ", _beginning(item["text"]), "dim")] * bool(item["text"].strip())
            return [("-", f"{one_line(subagent(item))}: {facts}", style), *said]
        case "fact":
            return _fact(item)
        case "file":
            scan = "scanned" if item["scan"] == "clean" else "not scanned for viruses"
            about = f"{one_line(item['name'])} ({count(item['size'], 'byte')}, {scan})"
            return [("File:", about, "bold"), (" ", item["url"], "")]
        case "workflow":
            return _workflow(item)
        case "attachment":
            size = "" if item["size"] is None else count(item["size"], "byte")
            known = filter(None, [item["media_type"], size, item["host"] and f"at {item['host']}"])
            about = one_line(f"{item['name']} ({', '.join(known)})")
            how = f"To download it: handrail workflow save {item['id']}"
            return [("Attachment:", about, "bold"), (" ", how, "dim")]
        case "approval" if item["proposal"] and item["state"] == "declined":
            shown = exact(item["command"] and f"$ {item['command']}") or item["diff"].rstrip("\n")
            words = filter(None, [item["proposal"]["description"], shown])
            return [("?", f"{proposal(item)}: declined", "bold"), *((" ", w, "") for w in words)]
        case "compaction":
            summary = [(" ", item["text"].strip(), "dim")] * bool(item["text"])
            return [("~", compaction(item), "magenta"), *summary]
    return []


def plan(now: Json | None, earlier: Json | None = None) -> list[Row]:
    """If only the marks differ from the earlier one's, just the steps that have moved on."""
    if now is None:
        return [("#", "There is no plan.", "")]
    steps, criteria = now["steps"], now["criteria"]
    if earlier and [s["text"] for s in earlier["steps"]] == [s["text"] for s in steps]:
        steps = [new for new, old in zip(steps, earlier["steps"], strict=True) if new != old]
        criteria = [] if criteria == earlier["criteria"] else criteria
    found = [(_STEPS[s["status"]][0], s["text"], _STEPS[s["status"]][1]) for s in steps]
    found += [("  Done when:", text, "dim") for text in criteria]
    return [("#", progress(now).capitalize(), "bold"), *found] if found else []


def progress(plan: Json | None) -> str:
    done = sum(step["status"] == "done" for step in plan["steps"]) if plan else 0
    return f"plan {done}/{len(plan['steps'])}" if plan else ""


def subagent(item: Json) -> str:
    objective = " ".join(item["objective"].split())
    objective = objective[:119] + "…" if len(objective) > 120 else objective
    return f"Subagent ({'reads' if item['is_read_only'] else 'edits'}) “{objective}”"


def proposal(approval: Json) -> str:
    origin = approval["proposal"]
    place = f", {origin['number']} of {origin['total']}" * (origin["total"] > 1)
    return one_line(f"{approval['title']} (proposed by {origin['workflow']}{place})")


def node(each: Json) -> str:
    kind = f" ({each['kind']})" * bool(each["kind"])
    return one_line(f"{each['id']}{kind}: {each['status']}. {each['error']}".removesuffix(". "))


def compaction(item: Json) -> str:
    return f"{item['title']}: {item['tokens_before']:,} to {item['tokens_after']:,} tokens"


def gauge(level: Json | None) -> str:
    if not (level and level["window"]):
        return ""
    return f"context {level['tokens'] / level['window']:.0%} full"


def price(cost: float | None) -> str:
    return "cost unknown" if cost is None else dollars(cost)


def answer_to(question: Json, typed: str) -> str | None:
    """A number stands for that choice. None if the text is no answer."""
    typed = typed.strip()
    if question["choices"] and typed.isdecimal() and len(typed) == 1:
        return dict(enumerate(question["choices"], 1)).get(int(typed))
    return typed or None


def record(result: Json) -> list[Line]:
    """What the engine recorded, whatever the model said: a heading, then its details."""
    status = result["status"]
    heading = [(status.capitalize(), f"bold {_STATUS_STYLES[status]}")]
    if result["reason"]:
        heading.append((f": {visible(result['reason'])}", ""))
    files, commands = map(_file, result["files"]), map(_command, result["commands"])
    return [heading, *files, *commands, [(_spending(result), "dim")]]


def _workflow(item: Json) -> list[Row]:
    ran = [each for each in item["nodes"] if each["status"] != "skipped"]
    nodes = f", {count(len(ran), 'node')}" * bool(ran)
    heading = ("-", f"Workflow {one_line(item['name'])}: {item['status']}{nodes}", "dim")
    return [heading, *((" ", node(each), "yellow") for each in ran if each["status"] != "done")]


def _fact(item: Json) -> list[Row]:
    heading = f"{item['decision'].capitalize()} fact {item['fact']}: {item['text']}"
    details = [f"Evidence: {one_line(cited)}" for cited in item["evidence"]]
    if item["decision"] == "proposed":
        details.append("To accept, edit or reject it, type /memory in a chat, or run for example:")
        details.append(f"handrail inspect memory --do accept fact={item['fact']}")
    return [("*", heading.removesuffix(": "), "cyan"), *((" ", text, "dim") for text in details)]


def _beginning(text: str) -> str:
    short = "\n".join(text.strip().split("\n")[:4])[:400]
    return short + " …" * (short != text.strip())


def _file(file: Json) -> Line:
    changes = [(f"+{file['added']}", "green"), (f" -{file['removed']}", "red")]
    return [(f"{one_line(file['path'])}  ", ""), *changes]


def _command(command: Json) -> Line:
    code = command["exit_code"]
    ending = ("no exit code", "yellow") if code is None else (f"exit {code}", "red")
    line = [
        (f"$ {one_line(command['command'])}  ", ""),
        ("exit 0", "green") if code == 0 else ending,
    ]
    if command.get("in_browser"):
        verdict = ("passed", "green") if code == 0 else ("failed", "red")
        line = [(f"{one_line(command['command'])}  ", ""), verdict]
    return [*line, (" (stale: missed later edits)", "yellow")] if command["stale"] else line


def _spending(result: Json) -> str:
    usage, cost = result["usage"], result["cost_usd"]
    cached = f" ({usage['cached_input_tokens']:,} cached)" if usage["cached_input_tokens"] else ""
    tokens = count(usage["input_tokens"], "token")
    mark = " (estimated)" if result["estimated"] else ""
    spent = f"{tokens} in{cached}, {usage['output_tokens']:,} out{mark}, {price(cost)}"
    return "; ".join(filter(None, [gauge(result.get("gauge")), spent]))
