// Searches the bundled `vscode.d.ts`, whose regular layout makes a parser needless.

import { readFileSync } from "node:fs";
import * as path from "node:path";

const MAX_MATCHES = 20;
const DECLARED =
  /^(\t+)(?:(?:export|readonly|static|private|protected|abstract|const|let|function|type|get|set) )*(?:(namespace|class|interface|enum) )?(\w+)/;

interface Declaration {
  name: string; // qualified, as `window.showInformationMessage`
  signature: string;
  documentation: string;
  line: number;
  members?: string[];
}

let parsed: Declaration[] | undefined;

export function declarations(): string {
  return readFileSync(path.join(__dirname, "vscode.d.ts.txt"), "utf8");
}

/** Best first: the very name, names that hold every word, then documentation that does. */
export function find(query: string): { total: number; matches: Declaration[] } {
  parsed ??= parse(declarations());
  const wanted = query
    .trim()
    .toLowerCase()
    .replace(/^vscode\./, "");
  const words = [...new Set(wanted.split(/\s+/))];
  const hasAll = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const tests = [
    ({ name }: Declaration) => name.toLowerCase() === wanted,
    ({ name }: Declaration) => name.toLowerCase().endsWith(`.${wanted}`),
    ({ name }: Declaration) => hasAll(name),
    ({ name, signature, documentation }: Declaration) =>
      hasAll(`${name} ${signature} ${documentation}`),
  ];
  const all = parsed;
  const matches = [...new Set(tests.flatMap((test) => all.filter(test)))];
  return { total: matches.length, matches: matches.slice(0, MAX_MATCHES) };
}

function parse(text: string): Declaration[] {
  const found: Declaration[] = [];
  const containers: Declaration[] = []; // by depth
  const lines = text.split(/\r?\n/);
  let comment: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (isComment(line)) {
      if (line.includes("/**")) comment = [];
      comment.push(line.replace(/^\s*(\/\*\*|\*\/|\*) ?/, ""));
      continue;
    }
    const [, indent = "", kind, own] = DECLARED.exec(line) ?? [];
    if (!own) continue;
    containers.length = indent.length - 1;
    const parent = containers.at(-1);
    const last = kind ? at : endOf(lines, at, indent);
    const source = lines.slice(at, last + 1).filter((part) => !isComment(part));
    const declaration: Declaration = {
      name: parent ? `${parent.name}.${own}` : own,
      signature: source
        .join(" ")
        .replace(/\s+/g, " ")
        .replace(/^ (export )?| \{$/g, ""),
      documentation: comment.join("\n").trim(),
      line: at + 1,
      ...(kind && { members: [] }),
    };
    if (!parent?.members?.includes(own)) parent?.members?.push(own);
    if (kind) containers.push(declaration);
    found.push(declaration);
    [comment, at] = [[], last];
  }
  return found;
}

/** A declaration goes on through deeper lines, and the brackets that close them. */
function endOf(lines: string[], start: number, indent: string): number {
  const goesOn = new RegExp(`^${indent}[\\t)\\]}>|]|^$`);
  let end = start;
  while (goesOn.test(lines[end + 1] ?? "end")) end++;
  while (!lines[end]) end--;
  return end;
}

function isComment(line: string): boolean {
  return /^\s*(\/\*|\*|\/\/)/.test(line);
}
