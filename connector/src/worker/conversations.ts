// Each conversation has a tab that the connector opened. The user's own tabs are never touched.
import { isAllowed } from "../access";
import { type Adapter, openingAddressOf, patternOf } from "../adapter";
import { type Conversation, saved } from "../saved";
import { findTab, isAt, sleep, Stopped, Tab } from "../tab";
import type { Obstacle } from "../wire.generated";

const MAX_TABS = 4;
const GLANCE_MS = 2000;

async function known(): Promise<Conversation[]> {
  return (await saved.conversations.get()) ?? [];
}

export async function remember(conversation: Conversation): Promise<void> {
  const others = (await known()).filter(({ id }) => id !== conversation.id);
  await saved.conversations.set([...others, conversation]);
}

/** The tab whose last reply, as far as the connector knows, has this mark. */
export async function resume(adapter: Adapter, id: string, mark: string): Promise<Tab> {
  const conversation = (await known()).find((each) => each.id === id);
  if (conversation?.mark !== mark) throw new Stopped("lost");
  const tab = await findTab(conversation.tab);
  if (!tab) {
    await remember({ ...conversation, mark: null });
    throw new Stopped("tab_closed");
  }
  if (!isAt(adapter.origin, tab) || tab.discarded || tab.frozen) throw new Stopped("lost");
  return new Tab(conversation.tab, adapter.origin);
}

/** Opens a tab in the background, and runs `load` while new pages of the site get clock.ts. */
export async function begin(adapter: Adapter, id: string, load: (tab: Tab) => Promise<unknown>) {
  await chrome.scripting.unregisterContentScripts();
  await chrome.scripting.registerContentScripts([
    {
      id: "clock",
      js: ["clock.js"],
      matches: [patternOf(adapter.origin)],
      runAt: "document_start",
      world: "MAIN",
      persistAcrossSessions: false,
    },
  ]);
  try {
    const tab = new Tab(await openTab(openingAddressOf(adapter)), adapter.origin);
    await makeRoom(adapter, id);
    await remember({ id, tab: tab.id, mark: null });
    await load(tab);
    return tab;
  } finally {
    await chrome.scripting.unregisterContentScripts();
  }
}

async function openTab(url: string): Promise<number> {
  // On macOS a browser runs on without a window.
  const windows = await chrome.windows.getAll({ windowTypes: ["normal"] });
  const tab = windows.length
    ? await chrome.tabs.create({ url, active: false })
    : (await chrome.windows.create({ url, focused: false }))?.tabs?.[0];
  if (tab?.id === undefined) throw new Stopped("unreachable");
  await chrome.tabs.update(tab.id, { autoDiscardable: false });
  return tab.id;
}

/** Closes the conversation's old tab and the oldest others, unless the user has taken them over. */
async function makeRoom(adapter: Adapter, id: string): Promise<void> {
  const all = await known();
  const kept = all.filter((each) => each.id !== id).slice(1 - MAX_TABS);
  await saved.conversations.set(kept);
  for (const conversation of all.filter((each) => !kept.includes(each))) {
    const tab = await findTab(conversation.tab);
    // A page that asks before it closes would hold up the turn.
    if (isAt(adapter.origin, tab) && !tab.active) void chrome.tabs.remove(conversation.tab);
  }
}

/** What would stop the next turn, as far as can be told without opening a tab. */
export async function readiness(adapter: Adapter): Promise<Obstacle | null> {
  if (!(await isAllowed(adapter.origin))) return "no_permission";
  const latest = (await known()).at(-1);
  if (!latest || !isAt(adapter.origin, await findTab(latest.tab))) return null;
  const view = new Tab(latest.tab, adapter.origin).call("look", adapter.selectors);
  const seen = await Promise.race([view.catch(() => undefined), sleep(GLANCE_MS)]);
  return seen?.obstacle ?? null;
}
