// A terminal that shows what the engine runs. Nothing typed there reaches the command.

import * as vscode from "vscode";

const NAME_CHARACTERS = 40;
const CTRL_C = "\x03";

export interface OutputTerminal {
  terminal: vscode.Terminal;
  write: (text: string) => void;
}

export function outputTerminal(
  command: string,
  listener: { onClose(): void; onInterrupt?(): void },
): OutputTerminal {
  const output = new vscode.EventEmitter<string>();
  let early: string[] | undefined = []; // VS Code drops what is written before it has opened
  const write = (text: string) => {
    if (early) early.push(text);
    else output.fire(inert(text).replaceAll("\n", "\r\n"));
  };
  const terminal = vscode.window.createTerminal({
    name: `Handrail: ${inert(command).replace(/\s+/g, " ").slice(0, NAME_CHARACTERS)}`,
    iconPath: new vscode.ThemeIcon("eye"),
    isTransient: true,
    pty: {
      onDidWrite: output.event,
      open() {
        const waiting = early ?? [];
        early = undefined;
        write(`$ ${command}\n${waiting.join("")}`);
      },
      close: () => listener.onClose(),
      handleInput: (keys: string) => keys === CTRL_C && listener.onInterrupt?.(),
    },
  });
  return { terminal, write };
}

/** Without control characters there is no escape sequence, whose effects reach the clipboard. */
function inert(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}
