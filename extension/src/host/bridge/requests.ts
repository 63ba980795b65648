// What a request may hold, and how one fails.

export const PROTOCOL_VERSION = 1;
const DEFAULT_TIMEOUT = 30_000;
const MAX_TIMEOUT = 300_000;
const TEXT_FIELDS = ["id", "op", "code", "jobId", "query"];
const FIELDS = [...TEXT_FIELDS, "version", "input", "timeoutMs"];

export interface Request {
  id: string;
  op: string;
  code?: string;
  input?: unknown;
  jobId?: string;
  query?: string;
  timeoutMs: number;
}

export class BridgeError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function invalid(message: string): BridgeError {
  return new BridgeError("invalid-request", message);
}

export function checked(given: unknown): Request {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw invalid("A request is a JSON object.");
  }
  const fields = given as Record<string, unknown>;
  const { version = PROTOCOL_VERSION, timeoutMs = DEFAULT_TIMEOUT } = fields;
  if (version !== PROTOCOL_VERSION) {
    throw invalid(
      `This window speaks version ${PROTOCOL_VERSION} of the bridge. ` +
        "Run `handrail vscode install` and reload it.",
    );
  }
  for (const [name, value] of Object.entries(fields)) {
    if (!FIELDS.includes(name)) throw invalid(`"${name}" is not one of: ${FIELDS.join(", ")}.`);
    if (TEXT_FIELDS.includes(name) && typeof value !== "string") {
      throw invalid(`"${name}" must be a string.`);
    }
  }
  if (!fields.id || !fields.op) throw invalid('A request needs an "id" and an "op".');
  if (!Number.isInteger(timeoutMs) || Number(timeoutMs) < 1 || Number(timeoutMs) > MAX_TIMEOUT) {
    throw invalid(`"timeoutMs" must be a whole number from 1 to ${MAX_TIMEOUT}.`);
  }
  return { ...fields, timeoutMs } as Request;
}

export function required(request: Request, name: "code" | "jobId" | "query"): string {
  const value = request[name];
  if (!value?.trim()) throw invalid(`${request.op} needs "${name}", and it may not be empty.`);
  return value;
}
