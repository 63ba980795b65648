// Shows a workflow's command in a terminal. The engine runs it, so its rules and undo hold.

import * as vscode from "vscode";
import type { ChatEvent, Item, ToolItem } from "../../protocol.generated";
import { callNote } from "../../words";
import { outputTerminal } from "../editor/outputTerminal";
import type { Engine } from "../engine";
import { describe } from "../problem";

/** `start` lets the command run. Until it has ended, the chat streams nothing else. */
export async function runInTerminal(
  engine: Engine,
  chat: string,
  command: string,
  start: () => Promise<unknown>,
): Promise<void> {
  let following: vscode.Disposable | undefined;
  let streamed = ""; // the latest piece
  const { terminal, write } = outputTerminal(command, {
    onClose: leave,
    onInterrupt() {
      if (!following) return;
      engine.mutate("task/stop", { chat }).catch((error: unknown) => say(describe(error).text));
    },
  });

  function leave(): void {
    following?.dispose();
    following = undefined;
  }

  function say(text: string): void {
    write(`${/[^\n]$/.test(streamed) ? "\n" : ""}[${text}]\n`);
  }

  function finish({ status, summary, text }: ToolItem): void {
    if (!streamed) write((streamed = text));
    say(callNote(status, summary));
    if (/ job \S+/.test(summary)) write("[Follow it with Handrail: Watch Running Command.]\n");
    leave();
  }

  function onEvent(event: ChatEvent): void {
    if (event.chat !== chat) return;
    if (event.type === "delta") write((streamed = event.text));
    else if (event.type === "upsert" && hasEnded(event.item)) finish(event.item);
    else if (event.type === "gap") {
      say("The output came too fast. The chat shows the rest.");
      leave();
    }
  }

  following = vscode.Disposable.from(
    engine.hold(chat),
    engine.onEvent(onEvent),
    engine.onLost(({ message }) => {
      say(message);
      leave();
    }),
  );
  try {
    await start();
  } catch (error) {
    leave();
    terminal.dispose();
    throw error;
  }
  terminal.show(true);
}

function hasEnded(item: Item): item is ToolItem {
  return item.type === "tool" && item.is_watched && item.status !== "running";
}
