// Carries out a request, and wraps what comes of it in an envelope.

import { format, types } from "node:util";
import * as vscode from "vscode";
import { Deadline } from "./deadline";
import { declarations, find } from "./declarations";
import { evaluate, lineIn } from "./evaluate";
import type { Jobs } from "./jobs";
import {
  BridgeError,
  checked,
  invalid,
  PROTOCOL_VERSION,
  type Request,
  required,
} from "./requests";
import { isSmallData, serialize, showsStacks, wordsFor } from "./serialize";
import type { Answer } from "./server";
import type { Terminals } from "./terminals";

interface Parts {
  windowId: string;
  extensionVersion: string;
  describe: () => object;
  jobs: Jobs;
  terminals: Terminals;
  log: vscode.LogOutputChannel;
}

type Operation = (request: Request, deadline: Deadline) => unknown;

export function answerer(parts: Parts): Answer {
  const { windowId, extensionVersion } = parts;
  const operations = new Map(Object.entries(operationsOf(parts)));

  async function carryOut(given: unknown, abort: AbortController): Promise<unknown> {
    const request = checked(given);
    const operation = operations.get(request.op);
    if (!operation) throw invalid(`"op" must be one of: ${[...operations.keys()].join(", ")}.`);
    const deadline = new Deadline(request.timeoutMs, abort);
    return deadline.race(() => operation(request, deadline));
  }

  return async (given, abort) => {
    const began = performance.now();
    const outcome = await carryOut(given, abort).then(
      (value) => ({ ok: true, value }),
      (error: unknown) => ({ ok: false, error: described(error) }),
    );
    const id = (given as { id?: unknown } | null)?.id;
    return {
      id: typeof id === "string" ? id : null,
      ...outcome,
      elapsedMs: Math.round((performance.now() - began) * 10) / 10,
      extensionVersion,
      protocolVersion: PROTOCOL_VERSION,
      windowId,
    };
  };
}

function operationsOf({ windowId, describe, jobs, terminals, log }: Parts) {
  const bridge = {
    windowId,
    jobs: jobs.api,
    log: (...values: unknown[]) => log.info(format(...values)),
  };
  const onJob = (act: (id: string) => unknown) =>
    serialized((request) => act(required(request, "jobId")));
  return {
    info: () => ({
      ...describe(),
      focused: vscode.window.state.focused,
      activeFile: vscode.window.activeTextEditor?.document.fileName ?? null,
      jobs: jobs.api.list().length,
    }),
    eval: serialized((request, deadline) =>
      evaluate(required(request, "code"), request.input, bridge, deadline),
    ),
    "api.find": (request) => find(required(request, "query")),
    "api.commands": async ({ query = "" }) =>
      (await vscode.commands.getCommands(true))
        .filter((command) => command.toLowerCase().includes(query.toLowerCase()))
        .sort(),
    "api.declarations": declarations,
    "jobs.list": serialized(jobs.api.list),
    "jobs.get": onJob(jobs.api.get),
    "jobs.cancel": onJob(jobs.api.cancel),
    "jobs.dispose": onJob(jobs.api.dispose),
    "terminals.processes": () => terminals.processes(),
  } satisfies Record<string, Operation> as Record<string, Operation>;
}

/** For values that evaluated code has made. Reading an object can run more of that code. */
function serialized(operation: Operation): Operation {
  return async (request, deadline) => {
    const value = await operation(request, deadline);
    deadline.signal.throwIfAborted();
    return isSmallData(value) ? serialize(value) : deadline.guard(() => serialize(value));
  };
}

function described(error: unknown): object {
  if (types.isProxy(error) || !types.isNativeError(error)) {
    return { code: "evaluation-failed", message: wordsFor(error) };
  }
  if (error instanceof BridgeError) return { code: error.code, message: wordsFor(error.message) };
  const stack = wordsFor({ toString: () => error.stack });
  const line = lineIn(stack);
  return {
    code: "evaluation-failed",
    message: wordsFor(error) + (line ? ` (line ${line})` : ""),
    ...(showsStacks() && { stack }),
  };
}
