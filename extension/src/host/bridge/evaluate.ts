// Runs a caller's JavaScript with all the power of an extension. This is no sandbox.

import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { compileFunction } from "node:vm";
import type { Deadline } from "./deadline";
import { BridgeError } from "./requests";
import { serialize } from "./serialize";

const FILE_NAME = "evaluation.js";
const NAMES = ["vscode", "bridge", "input", "signal", "helpers", "require"] as const;
const ownRequire = createRequire(__filename);
const vscode: unknown = ownRequire("vscode");

type Compiled = (...values: unknown[]) => Promise<unknown>;

/** `source` is an expression, the body of an async function, or a function that takes the scope. */
export async function evaluate(
  source: string,
  input: unknown,
  bridge: object,
  deadline: Deadline,
): Promise<unknown> {
  const { signal } = deadline;
  const helpers = {
    assertNotAborted: (given = signal) => given.throwIfAborted(),
    sleep: (milliseconds: number, given = signal) =>
      sleep(milliseconds, undefined, { signal: given }),
    toJSON: serialize,
  };
  const scope = { vscode, bridge, input, signal, helpers, require: ownRequire };
  const code = source.replace(/^#!.*/, "");
  const expression = asExpression(code);
  const run = expression ?? asBody(code);
  const hasLoop = /\b(for|while)\b/.test(code);
  const start = (work: () => unknown) => (hasLoop ? deadline.guard(work) : work());
  const value = await start(() => run(...NAMES.map((name) => scope[name])));
  // A function that the code only names, such as `vscode.Uri`, is a value like any other.
  const isCallback =
    expression && typeof value === "function" && code.includes(Function.toString.call(value));
  return isCallback ? start(() => (value as Compiled)(scope)) : value;
}

function asExpression(code: string): Compiled | undefined {
  try {
    // This parses only around one lone expression, whatever comments or semicolon it has: after
    // more statements, the `while` would begin a loop that has no body.
    return compile(`do return 0, ${code}\nwhile (false)`);
  } catch {
    return undefined;
  }
}

function asBody(code: string): Compiled {
  try {
    return compile(code);
  } catch (error) {
    const { message, stack = "" } = error as Error;
    const line = Math.min(lineIn(stack) ?? 1, code.trimEnd().split("\n").length);
    const advice = /^\s*(import|export)\s/m.test(code)
      ? " The code is not a module: use require() and return."
      : "";
    throw new BridgeError("syntax-error", `SyntaxError: ${message} (line ${line}).${advice}`);
  }
}

/** In a function of its own, so that the code may declare the scope's names anew. */
function compile(body: string): Compiled {
  const wrapped = `return (async () => {${body}\n})()`;
  return compileFunction(wrapped, [...NAMES], { filename: FILE_NAME }) as Compiled;
}

/** The line of the evaluated code that a stack trace passes through. */
export function lineIn(stack: string): number | undefined {
  return Number(stack.split(`${FILE_NAME}:`, 2)[1]?.match(/^\d+/)) || undefined;
}
