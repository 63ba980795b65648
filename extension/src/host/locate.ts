// Finds the `handrail` program and its data folder. A workspace has no say in either.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import * as path from "node:path";
import type * as vscode from "vscode";
import { foldersOnDisk } from "./folders";
import { ProblemError } from "./problem";
import { setting } from "./settings";

export interface Launcher {
  program: string;
  args: string[];
}

export function locateEngine(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
): Launcher {
  const recorded = path.join(context.extensionPath, "engine.json"); // by `handrail vscode install`
  const places: [string, () => Launcher | undefined][] = [
    ["The handrail.enginePath setting", fromSetting],
    ["The path recorded at install", () => fromRecord(recorded)],
    ["The extension's own environment", () => fromRecord(privateRecord(context))],
    ["PATH, outside the workspace", fromPath],
  ];
  for (const [place, look] of places) {
    const found = look();
    log.info(`${place}: ${found?.program ?? "no engine"}`);
    if (found) return found;
  }
  if (carriedEngine(context) !== undefined) {
    throw new ProblemError(
      "The Handrail engine is not installed yet. Installing it downloads its libraries, and " +
        "takes uv, or Python 3.11 or newer.",
      ["install", "retry"],
    );
  }
  throw new ProblemError(
    "The Handrail engine was not found. Run Handrail: Open Setup Guide to install it, or set " +
      "handrail.enginePath.",
    ["retry", "settings", "log"],
  );
}

export function extensionVersion({ extension }: vscode.ExtensionContext): string {
  return (extension.packageJSON as { version: string }).version;
}

/** The folder with the engine's wheel, which only the VSIX of a release has. */
export function carriedEngine({ extensionPath }: vscode.ExtensionContext): string | undefined {
  const folder = path.join(extensionPath, "engine");
  return existsSync(folder) ? folder : undefined;
}

/** Names the engine that this version of the extension has installed for itself. */
export function privateRecord(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, "engines", `${extensionVersion(context)}.json`);
}

export function engineEnvironment(): NodeJS.ProcessEnv {
  const folder = setting("dataFolder");
  if (folder === null) return process.env;
  if (path.isAbsolute(folder)) return { ...process.env, HANDRAIL_HOME: folder };
  throw new ProblemError(
    `handrail.dataFolder is "${folder}", which is not an absolute path. ` +
      "Correct or clear that setting.",
    ["settings", "retry"],
  );
}

function fromSetting(): Launcher | undefined {
  const program = setting("enginePath");
  if (program === null) return undefined;
  // A relative path would be resolved in the workspace.
  if (path.isAbsolute(program) && existsSync(program)) return { program, args: [] };
  throw new ProblemError(
    `handrail.enginePath is "${program}", which is not the absolute path of a program. ` +
      "Correct or clear that setting.",
    ["settings", "retry"],
  );
}

function fromRecord(file: string): Launcher | undefined {
  if (!existsSync(file)) return undefined;
  const recorded = JSON.parse(readFileSync(file, "utf8")) as Launcher;
  return existsSync(recorded.program) ? recorded : undefined;
}

function fromPath(): Launcher | undefined {
  const program = findProgram("handrail");
  return program === undefined ? undefined : { program, args: [] };
}

/** On PATH, but never in the workspace. A link keeps its name, by which snap and mise choose. */
export function findProgram(command: string): string | undefined {
  const name = process.platform === "win32" ? `${command}.exe` : command;
  const roots = foldersOnDisk().map((folder) => realpathSync(folder));
  const isOutside = (file: string) => !roots.some((root) => contains(root, file));
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .filter((file) => path.isAbsolute(file) && existsSync(file))
    .map((file) => path.join(realpathSync(path.dirname(file)), name))
    .find((file) => isOutside(file) && isOutside(realpathSync(file)));
}

function contains(folder: string, file: string): boolean {
  const way = path.relative(folder, file);
  return way.split(path.sep)[0] !== ".." && !path.isAbsolute(way);
}
