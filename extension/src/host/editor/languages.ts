// Asks VS Code's language services. Only positions go back: the engine decides what is quoted.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Diagnostic, FindSymbol, Location, OutlineEntry } from "../../protocol.generated";
import { draftDocument, openFile } from "./buffers";
import { diagnosticsAround, diagnosticsOf, hasService } from "./diagnostics";
import { pathOf } from "./draftUris";
import { tabsOf } from "./tabs";

const MAX_RESULTS = 5000;
// In milliseconds. With the wait for diagnostics they stay below the engine's patience.
const WAIT_FOR_START = 15_000;
const WAIT_FOR_PROJECT = 45_000; // includes the start
const WAIT_FOR_ANSWER = 30_000;
const STEP = 200;

const COMMANDS = {
  definition: "vscode.executeDefinitionProvider",
  references: "vscode.executeReferenceProvider",
};
const Kind = vscode.SymbolKind;
const HOLDS_LOCALS = [Kind.Function, Kind.Method, Kind.Constructor];
const NEVER_LOCAL = [...HOLDS_LOCALS, Kind.Class, Kind.Enum, Kind.Interface, Kind.Struct];
const started = new Set<string>(); // languages whose service has had its time to start

export async function outline(path: string): Promise<OutlineEntry[]> {
  const document = await served(path);
  const symbols = document && (await within(WAIT_FOR_ANSWER, symbolsOf(document)));
  return [...entries(symbols ?? [], 0, false)].slice(0, MAX_RESULTS);
}

export async function find({ path, what, line, column }: FindSymbol): Promise<Location[]> {
  const document = await served(path);
  if (!document) return [];
  const position = new vscode.Position(line - 1, column);
  const asked = vscode.commands.executeCommand<(vscode.Location | vscode.LocationLink)[]>(
    COMMANDS[what],
    document.uri,
    position,
  );
  const found = await within(WAIT_FOR_ANSWER, asked);
  return (found ?? []).slice(0, MAX_RESULTS).map((each) => {
    const [uri, { start }] =
      "uri" in each
        ? [each.uri, each.range]
        : [each.targetUri, each.targetSelectionRange ?? each.targetRange];
    return { path: pathOf(uri) ?? uri.toString(), line: start.line + 1 };
  });
}

/** Null if nothing checks the file. With no path, all that the editor has found so far. */
export async function problems(path: string | null): Promise<Diagnostic[] | null> {
  if (path === null) return diagnosticsOf(vscode.languages.getDiagnostics().map(([uri]) => uri));
  const document = await served(path);
  if (!document) return null;
  const { uri } = document;
  // Most services check only what has a tab.
  const isBorrowed = !tabsOf(uri).length;
  const behind = { background: true, preserveFocus: true, preview: false };
  if (isBorrowed) await vscode.commands.executeCommand("vscode.open", uri, behind);
  await diagnosticsAround(document, true);
  // A first check takes longer than one after an edit.
  if (isBorrowed && !diagnosticsOf([uri]).length) await diagnosticsAround(document, true);
  const found = diagnosticsOf([uri]);
  if (isBorrowed && !document.isDirty) await vscode.window.tabGroups.close(tabsOf(uri), true);
  return found;
}

/** The document, once its service is ready. Undefined if it has none, or that is late. */
async function served(path: string): Promise<vscode.TextDocument | undefined> {
  const document = (await draftDocument(path)) ?? (await openFile(path));
  if (!document || !hasService(document, true)) return undefined;
  const begun = Date.now();
  const left = (limit: number) => Math.max(begun + limit - Date.now(), 0);
  // Until a service has registered, VS Code answers for it that there is nothing.
  while (!started.has(document.languageId) && left(WAIT_FOR_START)) {
    if ((await within(left(WAIT_FOR_PROJECT), symbolsOf(document)))?.length) break;
    await sleep(STEP);
  }
  started.add(document.languageId);
  // While TypeScript loads a project it answers from one file alone, except to this question.
  const start = new vscode.Position(0, 0);
  const command = "vscode.executeTypeDefinitionProvider";
  const asked = Promise.allSettled([vscode.commands.executeCommand(command, document.uri, start)]);
  return (await within(left(WAIT_FOR_PROJECT), asked)) && document;
}

function symbolsOf({ uri }: vscode.TextDocument): Thenable<vscode.DocumentSymbol[] | undefined> {
  return vscode.commands.executeCommand("vscode.executeDocumentSymbolProvider", uri);
}

function* entries(
  symbols: vscode.DocumentSymbol[],
  depth: number,
  isLocal: boolean,
): Generator<OutlineEntry> {
  for (const { kind, range, selectionRange, children } of symbols) {
    if (isLocal && !NEVER_LOCAL.includes(kind)) continue;
    yield { line: selectionRange.start.line + 1, last_line: range.end.line + 1, depth };
    yield* entries(children, depth + 1, isLocal || HOLDS_LOCALS.includes(kind));
  }
}

/** Undefined if the answer is late or fails. */
function within<T>(milliseconds: number, answer: Thenable<T>): Promise<T | undefined> {
  return Promise.race([answer.then(undefined, () => undefined), sleep(milliseconds, undefined)]);
}
