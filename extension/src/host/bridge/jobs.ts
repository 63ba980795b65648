// A job holds listeners and timers that outlive the evaluation which made them.

import { randomBytes } from "node:crypto";
import type * as vscode from "vscode";
import { BridgeError, invalid } from "./requests";
import { wordsFor } from "./serialize";

const MAX_JOBS = 200;
const CLEANUP_MILLISECONDS = 1000; // that one cleanup may hold up the next

type Resource = { dispose(): unknown } | (() => unknown);

interface Options {
  id?: unknown;
  label?: string;
  metadata?: unknown;
}

class Job {
  metadata: unknown;
  readonly #createdAt = new Date().toISOString();
  readonly #abort = new AbortController();
  readonly #resources: Resource[] = [];
  readonly #owner: Jobs;
  #state: "active" | "cancelled" | "disposed" = "active";

  constructor(
    readonly id: string,
    readonly label: string | undefined,
    metadata: unknown,
    owner: Jobs,
  ) {
    this.metadata = metadata;
    this.#owner = owner;
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  add<T extends Resource>(resource: T): T {
    const given = resource as Partial<vscode.Disposable> | undefined;
    if (typeof given !== "function" && typeof given?.dispose !== "function") {
      throw new TypeError("job.add takes a disposable, or a function that cleans up.");
    }
    if (this.#state !== "active") {
      void this.#release(resource); // nothing else ever would
      throw new BridgeError("job-not-active", `The job ${this.id} is ${this.#state}.`);
    }
    this.#resources.push(resource);
    return resource;
  }

  cancel(): this {
    if (this.#state === "active") this.#state = "cancelled";
    this.#abort.abort();
    return this;
  }

  async dispose(): Promise<this> {
    this.#state = "disposed";
    this.#owner.forget(this);
    this.#abort.abort();
    for (const resource of this.#resources.splice(0).reverse()) {
      const pending = this.#release(resource);
      if (pending) await pending;
    }
    return this;
  }

  toJSON(): object {
    return {
      id: this.id,
      ...(this.label !== undefined && { label: this.label }),
      metadata: this.metadata,
      createdAt: this.#createdAt,
      resourceCount: this.#resources.length,
      state: this.#state,
    };
  }

  #release(resource: Resource): Promise<unknown> | undefined {
    const report = (error: unknown) =>
      this.#owner.log.warn(`A cleanup of the job ${this.id} failed: ${wordsFor(error)}`);
    try {
      const result = typeof resource === "function" ? resource() : resource.dispose();
      if (!(result instanceof Promise)) return undefined;
      const patience = new Promise((resolve) => setTimeout(resolve, CLEANUP_MILLISECONDS));
      return Promise.race([result.catch(report), patience]);
    } catch (error) {
      report(error);
      return undefined;
    }
  }
}

export class Jobs {
  private readonly jobs = new Map<string, Job>();
  private isClosed = false;

  /** What evaluated code gets as `bridge.jobs`. */
  readonly api = {
    create: (options?: Options) => this.create(options ?? {}),
    list: () => [...this.jobs.values()],
    get: (id: string) => this.get(id),
    cancel: (id: string) => this.get(id).cancel(),
    dispose: (id: string) => this.get(id).dispose(),
  };

  constructor(readonly log: vscode.LogOutputChannel) {}

  forget(job: Job): void {
    if (this.jobs.get(job.id) === job) this.jobs.delete(job.id);
  }

  close(): void {
    this.isClosed = true;
    for (const job of this.jobs.values()) void job.dispose();
  }

  private create({ id = randomBytes(4).toString("hex"), label, metadata = {} }: Options): Job {
    if (typeof id !== "string" || !id) throw invalid("A job's id must be a string, and not empty.");
    if (this.isClosed) throw new BridgeError("job-not-active", "The bridge has been turned off.");
    if (this.jobs.has(id)) {
      throw new BridgeError("job-already-exists", `The job ${id} exists. Dispose of it first.`);
    }
    if (this.jobs.size >= MAX_JOBS) {
      throw new BridgeError("too-many-jobs", `A window holds ${MAX_JOBS} jobs. Dispose of some.`);
    }
    const job = new Job(id, label, metadata, this);
    this.jobs.set(id, job);
    return job;
  }

  private get(id: string): Job {
    const job = this.jobs.get(id);
    if (job) return job;
    const advice = "Jobs end when their window reloads; `handrail editor jobs` lists them.";
    throw new BridgeError("job-not-found", `There is no job ${id}. ${advice}`);
  }
}
