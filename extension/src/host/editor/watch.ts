// Shows a running command's output in a terminal.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { JobSummary } from "../../protocol.generated";
import type { Engine } from "../engine";
import { inform, withoutIcons } from "../notices";
import { describe } from "../problem";
import { outputTerminal } from "./outputTerminal";

const POLL_MILLISECONDS = 150;

export class Watcher implements vscode.Disposable {
  private readonly terminals = new Map<string, vscode.Terminal>(); // by job, while it runs

  constructor(private readonly engine: Engine) {}

  async watch(chat: string | undefined): Promise<void> {
    const { jobs } = await this.engine.call("job/list", {});
    const running = jobs.filter((job) => job.running && job.chat === (chat ?? job.chat));
    if (!running.length) {
      inform("No command is running in this chat.");
      return;
    }
    const job = running.length === 1 ? running[0] : await pick(running);
    if (job) (this.terminals.get(job.id) ?? this.open(job)).show(true);
  }

  dispose(): void {
    for (const terminal of this.terminals.values()) terminal.dispose();
  }

  private open(job: JobSummary): vscode.Terminal {
    const isWatched = () => this.terminals.get(job.id) === terminal;
    const forget = () => {
      if (isWatched()) this.terminals.delete(job.id);
    };
    const { terminal, write } = outputTerminal(job.command, { onClose: forget });
    this.terminals.set(job.id, terminal);
    this.follow(job.id, write, isWatched)
      .catch((error: unknown) => write(`\n[${describe(error).text}]\n`))
      .finally(forget);
    return terminal;
  }

  private async follow(
    id: string,
    write: (text: string) => void,
    isWatched: () => boolean,
  ): Promise<void> {
    let after = 0;
    while (isWatched() && this.engine.connected) {
      const { text, position, running } = await this.engine.call("job/read", { id, after });
      write(text);
      if (position === after && !running) break;
      if (running) await sleep(POLL_MILLISECONDS);
      after = position;
    }
    write("\n[The command has ended.]\n");
  }
}

async function pick(jobs: JobSummary[]): Promise<JobSummary | undefined> {
  const rows = jobs.map((job) => ({ label: withoutIcons(job.command), job }));
  return (await vscode.window.showQuickPick(rows, { title: "Watch Running Command" }))?.job;
}
