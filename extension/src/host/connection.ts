// One run of `handrail connect`, which finds or starts the engine and relays its protocol.

import { spawn } from "node:child_process";
import type * as vscode from "vscode";
import {
  type ChatEvent,
  type EngineStatus,
  type LmPart,
  PROTOCOL_VERSION,
} from "../protocol.generated";
import { editorHandlers, reportUnsavedFiles } from "./editor/editorPort";
import { EditorModels } from "./lm/editorModels";
import { engineEnvironment, type Launcher } from "./locate";
import { ProblemError } from "./problem";
import { Rpc } from "./rpc";

export interface Listener {
  onEvent(event: ChatEvent): void;
  onChatChanged(chat: string, isGone: boolean): void;
  onProgress(text: string): void;
  onAccountChanged(): void;
  onPart(part: LmPart): void;
  /** A connection that had been ready has ended by itself. */
  onLost(cause: ProblemError): void;
}

export interface Link {
  rpc: Rpc;
  status: EngineStatus;
}

export interface Connection {
  ready: Promise<Link>;
  dispose(): void;
}

const KEPT_ERROR_CHARACTERS = 2000;

export function openConnection(
  { program, args }: Launcher,
  version: string,
  folder: string,
  listener: Listener,
  log: vscode.LogOutputChannel,
): Connection {
  const relay = spawn(program, [...args, "connect"], {
    cwd: folder,
    env: { ...engineEnvironment(), HANDRAIL_CLIENT: "VS Code" },
    windowsHide: true,
  });
  let reporting: vscode.Disposable | undefined;
  let disposed = false;
  let said = "";
  let models: EditorModels | undefined;

  function dispose(): void {
    disposed = true;
    reporting?.dispose();
    models?.dispose();
    relay.kill();
  }

  const ready = new Promise<Link>((resolve, reject) => {
    const onReady = (status: EngineStatus) => {
      log.info(`Engine ${status.version}, protocol ${status.protocol}, process ${status.pid}`);
      if (status.version !== version || status.protocol !== PROTOCOL_VERSION) {
        reject(mismatch(status, version));
        dispose();
        return;
      }
      reporting = reportUnsavedFiles(rpc, log);
      resolve({ rpc, status });
    };
    const onEvent = (event: ChatEvent) => listener.onEvent(event);
    models = new EditorModels((part) => rpc.notify("lm/part", part));
    const handlers = {
      "engine/ready": onReady,
      "chat/event": onEvent,
      "chat/changed": ({ chat, is_gone = false }: { chat: string; is_gone?: boolean }) =>
        listener.onChatChanged(chat, is_gone),
      "inspect/progress": ({ text }: { text: string }) => listener.onProgress(text),
      "account/changed": () => listener.onAccountChanged(),
      "editor/part": (part: LmPart) => listener.onPart(part),
      ...editorHandlers,
      ...models.handlers,
    };
    const rpc: Rpc = new Rpc(relay.stdout, relay.stdin, handlers, (line) => {
      log.warn(`Not a protocol frame: ${line.slice(0, 200)}`);
    });

    const note = (text: string) => {
      log.warn(text.trimEnd());
      said = (said + text).slice(-KEPT_ERROR_CHARACTERS);
    };
    relay.stderr.setEncoding("utf8").on("data", note);
    relay.stdin.on("error", (error) => log.warn(error.message));
    relay.on("error", (error) => note(error.message));
    relay.on("close", (code, signal) => {
      log.info(`handrail connect ended (${signal ?? String(code)})`);
      const cause = reporting ? lost() : failedToStart(program, said);
      rpc.close(cause);
      reject(cause);
      if (reporting && !disposed) listener.onLost(cause);
      dispose();
    });
  });
  return { ready, dispose };
}

function mismatch({ version, protocol }: EngineStatus, own: string): ProblemError {
  return new ProblemError(
    `The engine is Handrail ${version} and speaks protocol ${protocol}, but this extension is ` +
      `${own} and needs ${PROTOCOL_VERSION}. Run \`handrail vscode install\`, then reload the window.`,
    ["retry", "settings", "log"],
  );
}

function failedToStart(program: string, said: string): ProblemError {
  const cause = said.trim() || `${program} ended without a word. Check that it is Handrail.`;
  return new ProblemError(`The engine did not start. ${cause}`, ["retry", "settings", "log"]);
}

function lost(): ProblemError {
  return new ProblemError(
    "The engine stopped. Finished steps are saved: send a message to go on.",
    ["retry", "log"],
  );
}
