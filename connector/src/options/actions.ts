import { allow, keepAccessOnlyTo } from "../access";
import { type Adapter, locatedAt } from "../adapter";
import { adapters, saved } from "../saved";
import { sleep, Stopped, Tab } from "../tab";
import { readAddress, readPairingValue } from "./checks";

export async function pair(site: string, address: string, value: string): Promise<void> {
  const url = readAddress(address);
  const offer = { ...readPairingValue(value), site, address: url.href };
  await allow(url.origin);
  await saved.pairing.clear();
  await keepAccessOnlyTo(url.origin);
  await saved.status.set({ state: "waiting" });
  await saved.offer.set(offer);
}

export async function forget(): Promise<void> {
  await saved.pairing.clear();
  await saved.status.set({ state: "unpaired" });
  await keepAccessOnlyTo();
}

export async function removeAdapter(id: string): Promise<void> {
  const own = (await saved.ownAdapters.get()) ?? [];
  await saved.ownAdapters.set(own.filter((each) => each.id !== id));
}

export async function saveAdapter(adapter: Adapter): Promise<void> {
  const own = (await saved.ownAdapters.get()) ?? [];
  await saved.ownAdapters.set([...own.filter(({ id }) => id !== adapter.id), adapter]);
}

/** Opens the site and lets the user point at its parts. Returns the new adapter's id. */
export async function makeAdapter(title: string, address: string): Promise<string> {
  const url = readAddress(address);
  const id = (title.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  if (!id) throw new Error("Give the site a name with a letter from A to Z or a digit in it.");
  if ((await adapters()).some((adapter) => adapter.id === id)) {
    throw new Error(`There is a site called ${id} already. Choose another name.`);
  }
  await allow(url.origin);
  const here = await chrome.tabs.getCurrent();
  const opened = await chrome.tabs.create({ url: url.href, openerTabId: here?.id });
  const tab = new Tab(opened.id ?? chrome.tabs.TAB_ID_NONE, url.origin);
  for (;;) {
    const outcome = await tab.call("point").catch((error: unknown) => {
      // The user may be signing in elsewhere, or starting the site's server.
      return error instanceof Stopped && error.reason === "tab_closed" ? "cancelled" : undefined;
    });
    if (outcome && outcome !== "pointing") {
      await chrome.tabs.remove(tab.id).catch(() => undefined);
      if (outcome === "cancelled") throw new Error("The pointing was cancelled. Nothing is saved.");
      await saveAdapter({ id, title: title.trim(), ...locatedAt(url.href), selectors: outcome });
      return id;
    }
    await sleep(200);
  }
}
