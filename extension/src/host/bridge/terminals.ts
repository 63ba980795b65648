// Gives terminals a `handrail` command, and knows their processes.
//
// A terminal's variables cannot change after a reload, and VS Code asks to relaunch one whose
// variables are out of date. So they name no window: the command finds its own by its ancestors.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Launcher } from "../locate";

export class Terminals implements vscode.Disposable {
  private readonly folder: string;
  private readonly pids = new Map<vscode.Terminal, number>();
  private readonly listeners: vscode.Disposable;

  constructor(
    context: vscode.ExtensionContext,
    log: vscode.LogOutputChannel,
    private readonly locateEngine: () => Launcher,
    private readonly onChange: () => void,
  ) {
    const { window } = vscode;
    this.folder = path.join(context.globalStorageUri.fsPath, "bin");
    this.listeners = vscode.Disposable.from(
      window.onDidOpenTerminal((terminal) => this.note(terminal)),
      // A relaunched terminal has a new process, and no event of its own.
      window.onDidChangeTerminalState((terminal) => this.note(terminal)),
      window.onDidChangeTerminalShellIntegration(({ terminal }) => this.note(terminal)),
      window.onDidCloseTerminal((terminal) => this.forget(terminal)),
    );
    for (const terminal of window.terminals) void this.note(terminal);

    const variables = context.environmentVariableCollection;
    variables.description = "Adds the `handrail` command";
    // Twice, because a login shell may reset PATH.
    const when = { applyAtProcessCreation: true, applyAtShellIntegration: true };
    variables.append("PATH", path.delimiter + this.folder, when);
    try {
      this.writeCommand();
    } catch (error) {
      log.warn(`Terminals may lack the handrail command: ${String(error)}`);
    }
  }

  processes(): number[] {
    return [...this.pids.values()];
  }

  async open(): Promise<void> {
    this.writeCommand();
    const terminal = vscode.window.createTerminal({
      name: "Handrail",
      message: "Connected to this window. Try: handrail editor info",
    });
    terminal.show();
    await this.note(terminal);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async note(terminal: vscode.Terminal): Promise<void> {
    const pid = await terminal.processId;
    if (!pid || pid < 0 || terminal.exitStatus || this.pids.get(terminal) === pid) return;
    this.pids.set(terminal, pid);
    this.onChange();
  }

  private forget(terminal: vscode.Terminal): void {
    // A reload reports every terminal as closed, while their processes live on.
    if (terminal.exitStatus?.reason === vscode.TerminalExitReason.Shutdown) return;
    if (this.pids.delete(terminal)) this.onChange();
  }

  private writeCommand(): void {
    const { program, args } = this.locateEngine();
    fs.mkdirSync(this.folder, { recursive: true });
    // An editor that was started from such a terminal finds this very command on PATH.
    if (path.dirname(program) === fs.realpathSync(this.folder)) return;
    const isWindows = process.platform === "win32";
    const command = path.join(this.folder, isWindows ? "handrail.exe" : "handrail");
    // Not a batch file: cmd.exe would take the `>` of an arrow function for a redirection.
    const content = isWindows
      ? fs.readFileSync(args.length ? path.join(path.dirname(program), "handrail.exe") : program)
      : Buffer.from(`#!/bin/sh\nexec ${[program, ...args].map(quoted).join(" ")} "$@"\n`);
    if (fs.existsSync(command) && fs.readFileSync(command).equals(content)) return;
    fs.writeFileSync(`${command}.${process.pid}`, content, { mode: 0o755 });
    fs.renameSync(`${command}.${process.pid}`, command);
  }
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
