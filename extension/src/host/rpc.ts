// JSON-RPC 2.0 with the engine, one frame a line.

import type { Readable, Writable } from "node:stream";
import type { EditorMethods, Methods, Notifications } from "../protocol.generated";
import { ProblemError } from "./problem";

/** What the engine can send unasked. */
export type Handlers = {
  [M in keyof Notifications]: (params: Notifications[M]) => void;
} & EditorHandlers;

export type EditorHandlers = {
  [M in keyof EditorMethods]: (
    params: EditorMethods[M]["params"],
  ) => EditorMethods[M]["result"] | Promise<EditorMethods[M]["result"]>;
};

interface Frame {
  id?: number | string | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

const METHOD_NOT_FOUND = -32601;
const INTERNAL_ERROR = -32603;

export class Rpc {
  private readonly pending = new Map<Frame["id"], Pending>();
  private lastId = 0;
  private closed: Error | undefined;

  constructor(
    input: Readable,
    private readonly output: Writable,
    private readonly handlers: Handlers,
    onGarbage: (line: string) => void,
  ) {
    readLines(input, (line) => {
      const frame = parse(line);
      if (frame === undefined) onGarbage(line);
      else if (frame.method === undefined) this.settle(frame);
      else void this.serve(frame.method, frame);
    });
  }

  call<M extends keyof Methods>(
    method: M,
    params: Methods[M]["params"],
  ): Promise<Methods[M]["result"]> {
    if (this.closed) return Promise.reject(this.closed);
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve, reject });
      this.send({ id, method, params });
    });
  }

  /** A call that gets no answer. */
  notify<M extends keyof Methods>(method: M, params: Methods[M]["params"]): void {
    if (!this.closed) this.send({ method, params });
  }

  /** Fails every call, open or yet to come, with `cause`. */
  close(cause: Error): void {
    this.closed = cause;
    this.failAll(cause);
  }

  private failAll(cause: Error): void {
    for (const call of this.pending.values()) call.reject(cause);
    this.pending.clear();
  }

  private settle({ id, result, error }: Frame): void {
    const call = this.pending.get(id);
    this.pending.delete(id);
    if (!error) call?.resolve(result);
    // No id: the engine could not read a request, so it cannot say which.
    else if (id === null) this.failAll(new ProblemError(error.message));
    else call?.reject(new ProblemError(error.message));
  }

  private async serve(method: string, { id, params }: Frame): Promise<void> {
    const reply = (outcome: Frame) => {
      if (id !== undefined) this.send({ id, ...outcome });
    };
    if (!Object.hasOwn(this.handlers, method)) {
      reply({ error: { code: METHOD_NOT_FOUND, message: `The editor has no ${method}.` } });
      return;
    }
    try {
      reply({ result: await this.handlers[method as keyof Handlers](params as never) });
    } catch (error) {
      reply({ error: { code: INTERNAL_ERROR, message: String(error) } });
    }
  }

  private send(frame: Frame): void {
    // The engine takes only valid Unicode, and a JavaScript string may hold half an emoji.
    const wellFormed = (_: string, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value;
    this.output.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame }, wellFormed)}\n`);
  }
}

/** Splits at LF only. Node's readline also splits at U+2028, which is legal inside a frame. */
function readLines(input: Readable, onLine: (line: string) => void): void {
  let unfinished = "";
  input.setEncoding("utf8").on("data", (chunk: string) => {
    const [first = "", ...rest] = chunk.split("\n");
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? "";
    lines.forEach((line) => onLine(line));
  });
}

function parse(line: string): Frame | undefined {
  try {
    return (JSON.parse(line) as Frame | null) ?? undefined;
  } catch {
    return undefined;
  }
}
