// One request's time limit.

import { createContext, Script } from "node:vm";
import { BridgeError } from "./requests";

const slot: { work?: () => unknown } = createContext({});
const callWork = new Script("work()");

export class Deadline {
  readonly signal: AbortSignal;
  private readonly end: number;

  constructor(
    private readonly milliseconds: number,
    private readonly abort: AbortController,
  ) {
    this.signal = abort.signal;
    this.end = performance.now() + milliseconds;
  }

  /** Gives up waiting at the limit. The work itself stops only if it heeds the signal. */
  race<T>(work: () => T | Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout;
    return new Promise<T>((resolve, reject) => {
      timer = setTimeout(() => {
        const error = this.expired("Code that ignores `signal` may still be running.");
        reject(error);
        this.abort.abort(error);
      }, this.milliseconds);
      Promise.resolve(work()).then(resolve, reject);
    }).finally(() => clearTimeout(timer));
  }

  /**
   * Ends synchronous work at the limit, since an endless loop would freeze every extension.
   * It starts a thread, which costs more than all the rest of a request.
   */
  guard<T>(work: () => T): T {
    slot.work = work;
    try {
      const timeout = Math.max(Math.ceil(this.end - performance.now()), 1);
      return callWork.runInContext(slot, { timeout, displayErrors: false }) as T;
    } catch (error) {
      if ((error as { code?: unknown } | null)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT")
        throw error;
      this.abort.abort(this.expired("The code never yielded, so it was interrupted."));
      throw this.signal.reason;
    } finally {
      delete slot.work;
    }
  }

  private expired(outcome: string): BridgeError {
    return new BridgeError(
      "request-timeout",
      `Timed out after ${this.milliseconds} ms. ${outcome}`,
    );
  }
}
