import * as vscode from "vscode";
import type { StartTask } from "../../protocol.generated";
import type { Engine } from "../engine";
import { confirm } from "../notices";
import type { Mode } from "../terms";

/** The user's consent to Full access for the next task. It lives in memory only. */
export class FullAccess {
  private confirmedRoot: string | undefined;

  constructor(private readonly engine: Engine) {}

  get granted(): boolean {
    return this.confirmedRoot !== undefined;
  }

  async request(): Promise<void> {
    const { root } = await this.engine.status();
    const distrust = vscode.workspace.isTrusted ? "" : "You have not trusted this workspace. ";
    const detail =
      `${distrust}In ${root}, Handrail will edit files, run commands outside the sandbox and ` +
      "use the network without asking, also outside that folder. Only in this window's other " +
      "roots does it still ask. Your deny rules apply. This ends with the task.";
    const question = "Give the next task Full access?";
    if (await confirm(question, detail, "Allow")) {
      this.confirmedRoot = root;
    }
  }

  withdraw(): void {
    this.confirmedRoot = undefined;
  }

  /** The access fields of a task that would otherwise run in `mode`. */
  fields(mode: Mode): Pick<StartTask, "access" | "confirmed_root" | "trusted"> {
    return {
      access: this.granted ? "full" : mode,
      confirmed_root: this.confirmedRoot ?? null,
      trusted: vscode.workspace.isTrusted,
    };
  }
}
