// Changes that the server does not have yet. They last as long as the tab, which asks before it closes.

import { Cell } from "../ui/cell";
import { ask } from "../ui/dialogs";
import { complain } from "../ui/notices";
import type { WorkflowDocument } from "./graph";

const PAUSE_MILLISECONDS = 500; // storing on each step of a drag would slow it

export interface Unsaved {
  org: string;
  /** The version that it began from: 0 if the workflow was never saved. */
  base: number;
  document: WorkflowDocument;
}

/** By the workflow's id. */
export const unsaved = new Cell<Record<string, Unsaved>>({});

let storedAs: string | undefined;
let storing: number | undefined;

/** After a session has ended, somebody else may sign in to the same tab. */
export function showUnsavedOf(person: string): void {
  const name = `workflows ${person}`;
  if (name === storedAs) return;
  store();
  storedAs = name;
  unsaved.set(JSON.parse(sessionStorage.getItem(name) ?? "{}") as Record<string, Unsaved>);
}

export function keep(id: string, changes: Unsaved | null): void {
  const others = Object.entries(unsaved.value).filter(([other]) => other !== id);
  unsaved.set(Object.fromEntries(changes ? [...others, [id, changes]] : others));
  clearTimeout(storing);
  storing = setTimeout(store, PAUSE_MILLISECONDS);
}

function store(): void {
  if (!storedAs) return;
  try {
    sessionStorage.setItem(storedAs, JSON.stringify(unsaved.value));
  } catch {
    sessionStorage.removeItem(storedAs); // or a reload would bring back older changes
    complain("The browser has no room to keep your changes over a reload. Save or export them.");
  }
}

export async function mayDropUnsaved(): Promise<boolean> {
  const names = Object.values(unsaved.value).map(({ document }) => document.name);
  if (!names.length) return true;
  const action = { verb: "Discard and sign out", danger: true, does: () => Promise.resolve() };
  const loss = `Your unsaved changes to ${names.join(", ")} will be lost.`;
  return (await ask("Sign out without saving?", action, loss)) !== null;
}

addEventListener("pagehide", store);
addEventListener("beforeunload", (event) => {
  if (Object.keys(unsaved.value).length) event.preventDefault();
});
