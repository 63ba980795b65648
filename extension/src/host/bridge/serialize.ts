// Turns any value into JSON of bounded size. What JSON cannot hold gets a `$type`.

import { types } from "node:util";
import * as vscode from "vscode";

const MAX_DEPTH = 12;
const MAX_ENTRIES = 10_000; // of the whole value
const MAX_STRING = 1_000_000;
const MAX_CHARACTERS = 4_000_000; // of all its strings and keys
const MAX_LABEL = 1000;
const SMALL_ENTRIES = 200;
const PLAIN: unknown[] = [Object.prototype, Array.prototype];

export function showsStacks(): boolean {
  return vscode.workspace.getConfiguration("handrail.bridge").get("stackTraces") === true;
}

export function serialize(value: unknown): unknown {
  return new Serializer().read(() => value, 0);
}

/** Whether reading it takes no time and runs no getter, proxy or `toJSON`. */
export function isSmallData(value: unknown): boolean {
  const found = [value];
  for (const next of found) {
    if (typeof next === "function") return false;
    if (typeof next !== "object" || next === null) continue;
    if (types.isProxy(next) || !PLAIN.includes(Object.getPrototypeOf(next))) return false;
    if (Array.isArray(next) && next.length > SMALL_ENTRIES) return false;
    const keys = Reflect.ownKeys(next);
    if (found.length + keys.length > SMALL_ENTRIES) return false;
    for (const key of keys) {
      const property = Object.getOwnPropertyDescriptor(next, key);
      if (!property || "get" in property) return false;
      found.push(property.value);
    }
  }
  return true;
}

/** Even this can throw, for what has no prototype or is a proxy. */
export function wordsFor(thrown: unknown): string {
  try {
    return String(thrown).slice(0, 10 * MAX_LABEL);
  } catch {
    return "Something was thrown that has no text.";
  }
}

class Serializer {
  private entries = MAX_ENTRIES;
  private characters = MAX_CHARACTERS;
  private readonly ancestors = new Set<object>();

  /** A getter or a proxy that throws spoils only its own place. */
  read(get: () => unknown, depth: number): unknown {
    try {
      return this.convert(get(), depth);
    } catch (error) {
      return { ...unserializable("threw"), message: this.label(wordsFor(error)) };
    }
  }

  private convert(value: unknown, depth: number): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "boolean" || value === null) return value;
    if (typeof value === "number") {
      return Number.isFinite(value) ? value : { $type: "number", value: String(value) };
    }
    if (typeof value === "bigint") return { $type: "bigint", value: this.text(String(value)) };
    if (value === undefined) return { $type: "undefined" };
    if (typeof value !== "object") return unserializable(typeof value);
    if (this.ancestors.has(value)) return unserializable("circular");
    if (depth >= MAX_DEPTH) return unserializable("depth-limit");
    this.ancestors.add(value);
    try {
      return this.object(value, depth + 1);
    } finally {
      this.ancestors.delete(value);
    }
  }

  private object(value: object, depth: number): unknown {
    if (Array.isArray(value)) return this.list(value, depth);
    if (types.isPromise(value)) return unserializable("promise");
    if (types.isAnyArrayBuffer(value)) return this.bytes(new Uint8Array(value));
    if (ArrayBuffer.isView(value)) {
      return this.bytes(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    }
    const tagged = withTag(value);
    if (tagged) return this.fields(tagged, depth);
    if ("toJSON" in value && typeof value.toJSON === "function") {
      const plain = (value as { toJSON(): unknown }).toJSON();
      if (plain !== value) return this.convert(plain, depth);
    }
    return this.fields(value, depth);
  }

  private list(items: unknown[], depth: number): unknown[] {
    const made: unknown[] = [];
    const { length } = items;
    while (made.length < length && this.takeEntry()) {
      made.push(this.read(() => items[made.length], depth));
    }
    return made.length < length ? [...made, leftOut(length - made.length)] : made;
  }

  private fields(value: object, depth: number): object {
    const made: [string, unknown][] = [];
    const keys = Object.keys(value);
    for (const key of keys) {
      if (!this.takeEntry()) break;
      made.push([this.label(key), this.read(() => Reflect.get(value, key), depth)]);
    }
    if (made.length < keys.length) made.push(["$truncated", leftOut(keys.length - made.length)]);
    return Object.fromEntries(made);
  }

  private text(value: string): unknown {
    const kept = value.slice(0, Math.max(Math.min(MAX_STRING, this.characters), 0));
    this.characters -= kept.length;
    if (kept.length === value.length) return value;
    return { $type: "truncated-string", value: kept.toWellFormed(), length: value.length };
  }

  private bytes(all: Uint8Array): object {
    const room = Math.max(Math.min(MAX_STRING, this.characters), 0);
    const kept = all.subarray(0, Math.floor(room / 4) * 3);
    const base64 = Buffer.from(kept).toString("base64");
    this.characters -= base64.length;
    return { $type: "bytes", base64, length: all.length, truncated: kept.length < all.length };
  }

  private label(text: string): string {
    const kept = text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL)}…` : text;
    this.characters -= kept.length;
    return kept;
  }

  private takeEntry(): boolean {
    return this.characters > 0 && this.entries-- > 0;
  }
}

function withTag(value: object): object | undefined {
  if (value instanceof vscode.Uri) {
    const { scheme, path, fsPath } = value;
    return { $type: "vscode.Uri", value: value.toString(), scheme, path, fsPath };
  }
  if (value instanceof vscode.Position) {
    return { $type: "vscode.Position", line: value.line, character: value.character };
  }
  if (value instanceof vscode.Selection) {
    const { start, end, anchor, active } = value;
    return { $type: "vscode.Selection", start, end, anchor, active };
  }
  if (value instanceof vscode.Range) {
    return { $type: "vscode.Range", start: value.start, end: value.end };
  }
  if (value instanceof vscode.Location) {
    return { $type: "vscode.Location", uri: value.uri, range: value.range };
  }
  if (value instanceof vscode.WorkspaceEdit) {
    const entries = value.entries().map(([uri, edits]) => ({ uri, edits }));
    return { $type: "vscode.WorkspaceEdit", entries };
  }
  // The `toJSON` of these two would flatten their ranges, and lose a severity's number.
  if (value instanceof vscode.TextEdit) return { range: value.range, newText: value.newText };
  if (value instanceof vscode.Diagnostic) return Object.fromEntries(Object.entries(value));
  if (value instanceof vscode.MarkdownString) {
    return { $type: "vscode.MarkdownString", value: value.value };
  }
  if (types.isDate(value)) return { $type: "date", value: value.toJSON() };
  if (types.isRegExp(value)) return { $type: "regexp", value: String(value) };
  if (types.isMap(value)) return { $type: "map", size: value.size, entries: first(value) };
  if (types.isSet(value)) return { $type: "set", size: value.size, values: first(value) };
  if (!types.isNativeError(value)) return undefined;
  const { name, message, code, cause } = value as NodeJS.ErrnoException;
  const more = Object.entries({ code, cause, stack: showsStacks() ? value.stack : undefined });
  const present = more.filter(([, part]) => part !== undefined);
  return { $type: "error", name, message, ...Object.fromEntries(present) };
}

/** More than can be kept, so that the list shows where it was cut. */
function first(items: Iterable<unknown>): unknown[] {
  const taken: unknown[] = [];
  for (const item of items) if (taken.push(item) > MAX_ENTRIES) break;
  return taken;
}

function unserializable(reason: string): object {
  return { $type: "unserializable", reason };
}

function leftOut(count: number): object {
  return { ...unserializable("size-limit"), omitted: count };
}
