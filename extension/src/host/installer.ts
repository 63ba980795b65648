// Installs the engine that a released VSIX carries, into an environment of the extension's own.

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { carriedEngine, findProgram, privateRecord } from "./locate";
import { ProblemError } from "./problem";

const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";
const REQUIREMENTS = ["--require-hashes", "-r", "requirements.txt"];
const SHOWN_CHARACTERS = 600;

type Step = [program: string, ...args: string[]];

export async function installEngine(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  signal: AbortSignal,
): Promise<void> {
  // Commands run here, so that no setting of a workspace reaches uv or pip.
  const cwd = carriedEngine(context);
  if (cwd === undefined) {
    throw new ProblemError(
      "This copy of the extension carries no engine. Install Handrail as its README says and " +
        "run `handrail vscode install`, or use the VSIX of a release.",
    );
  }
  const run = ([program, ...args]: Step) =>
    promisify(execFile)(program, args, { cwd, signal, windowsHide: true, maxBuffer: 2 ** 26 });

  const record = privateRecord(context);
  fs.mkdirSync(path.dirname(record), { recursive: true });
  // An environment cannot be moved, so it counts only once the record names it.
  const folder = fs.mkdtempSync(path.join(path.dirname(record), "environment-"));
  const isWindows = process.platform === "win32";
  const program = path.join(folder, isWindows ? "Scripts/handrail.exe" : "bin/handrail");
  try {
    for (const step of await steps(folder, path.join(path.dirname(program), "python"), run)) {
      log.info(step.join(" "));
      await run(step).catch((error: unknown) => {
        throw failure(error, log);
      });
    }
    fs.writeFileSync(path.join(folder, "record"), JSON.stringify({ program, args: [] }));
    fs.renameSync(path.join(folder, "record"), record);
  } catch (error) {
    await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 5 });
    throw error;
  }
  await removeOld(path.dirname(record));
}

async function steps(
  folder: string,
  python: string,
  run: (step: Step) => Promise<unknown>,
): Promise<Step[]> {
  const uv = findProgram("uv");
  if (uv) {
    return [
      [uv, "venv", "--no-project", "--python", ">=3.11", folder],
      [uv, "pip", "install", "--python", folder, "--compile-bytecode", ...REQUIREMENTS],
    ];
  }
  for (const found of PYTHONS.flatMap((name) => findProgram(name) ?? [])) {
    if (await run([found, "-I", "-c", IS_RECENT]).catch(() => false)) {
      return [
        [found, "-I", "-m", "venv", folder],
        [python, "-I", "-m", "pip", "install", "--no-input", ...REQUIREMENTS],
      ];
    }
  }
  throw new ProblemError(
    "The engine needs uv, or Python 3.11 or newer, and neither is on PATH. Install one of them " +
      "and restart the editor.",
  );
}

function failure(error: unknown, log: vscode.LogOutputChannel): ProblemError {
  const { stdout = "", stderr = "" } = error as { stdout?: string; stderr?: string };
  log.error(stdout + stderr);
  const said = (stderr.trim() || stdout.trim() || String(error)).slice(-SHOWN_CHARACTERS);
  return new ProblemError(`The engine was not installed. ${said}`, ["log"]);
}

/** The one before the newest stays, since another window's engine may still run from it. */
async function removeOld(engines: string): Promise<void> {
  const newestFirst = fs
    .readdirSync(engines, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => path.join(engines, name))
    .sort((one, other) => fs.statSync(other).mtimeMs - fs.statSync(one).mtimeMs);
  // Windows keeps a program that is in use. The next install tries again.
  await Promise.allSettled(
    newestFirst.slice(2).map((old) => fs.promises.rm(old, { recursive: true })),
  );
}
