// This window's record in the user's registry, which `handrail/bridge/registry.py` reads.

import * as fs from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import type * as vscode from "vscode";
import { PROTOCOL_VERSION } from "./requests";

const CHECK_MILLISECONDS = 2000;
const STATE = process.platform === "win32" ? "AppData/Local" : ".local/state";

export class Registration {
  private readonly folder = path.join(homedir(), STATE, "handrail", "bridge");
  private readonly file: string;
  private readonly timer: NodeJS.Timeout;

  constructor(
    windowId: string,
    private readonly record: () => object,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.file = path.join(this.folder, `${windowId}.json`);
    this.write();
    this.prune();
    // To a container or another machine that shares the home, a live window looks dead.
    this.timer = setInterval(() => {
      if (!fs.existsSync(this.file)) this.publish();
    }, CHECK_MILLISECONDS);
  }

  publish(): void {
    this.attempt(() => this.write());
  }

  remove(): void {
    clearInterval(this.timer);
    this.attempt(() => fs.rmSync(this.file, { force: true }));
  }

  /** What is left tells the window's terminals to wait for it, and not to turn to another. */
  retire(): void {
    clearInterval(this.timer);
    this.attempt(() => {
      this.write();
      fs.renameSync(this.file, this.file.replace(/json$/, "closed"));
    });
  }

  private write(): void {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.chmodSync(this.folder, 0o700);
    const text = JSON.stringify({ protocolVersion: PROTOCOL_VERSION, ...this.record() });
    fs.writeFileSync(`${this.file}.new`, text, { mode: 0o600 });
    fs.renameSync(`${this.file}.new`, this.file);
  }

  private prune(): void {
    for (const name of fs.readdirSync(this.folder).filter((name) => name.endsWith(".json"))) {
      const file = path.join(this.folder, name);
      try {
        process.kill((JSON.parse(fs.readFileSync(file, "utf8")) as { pid: number }).pid, 0);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ESRCH") fs.rmSync(file, { force: true });
      }
    }
  }

  private attempt(change: () => void): void {
    try {
      change();
    } catch (error) {
      this.log.error(`The editor bridge could not update ${this.file}: ${String(error)}`);
    }
  }
}
