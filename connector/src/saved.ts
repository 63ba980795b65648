// All that the connector remembers. Its page and its worker talk through this alone, so the worker
// has no message listener that a script in a web page could reach.
import { type Adapter, locatedAt, SHIPPED } from "./adapter";
import type { Obstacle } from "./wire.generated";

export interface Pairing {
  port: number;
  id: string;
  secret: string;
  site: string;
  address: string;
}

export type Status =
  | { state: "unpaired" | "waiting" }
  | { state: "connected"; obstacle: Obstacle | null }
  | { state: "refused"; message: string };

export interface Conversation {
  id: string;
  tab: number;
  /** Of the last reply. Null once the page may hold anything that the engine does not know of. */
  mark: string | null;
}

function slot<Value>(area: chrome.storage.StorageArea, key: string) {
  return {
    get: async () => (await area.get<Record<string, Value | undefined>>(key))[key],
    set: (value: Value) => area.set({ [key]: value }),
    clear: () => area.remove(key),
    onChange(listener: () => void) {
      area.onChanged.addListener((changes) => {
        if (key in changes) listener();
      });
    },
  };
}

const { local, session } = chrome.storage;

export const saved = {
  pairing: slot<Pairing>(local, "pairing"),
  ownAdapters: slot<Adapter[]>(local, "adapters"),
  /** A pairing value that is yet to be spent. It never reaches the disk. */
  offer: slot<Pairing>(session, "offer"),
  status: slot<Status>(session, "status"),
  /** The most recent is last. */
  conversations: slot<Conversation[]>(session, "conversations"),
};

/** One of the user's own takes the place of a shipped one with its id. */
export async function adapters(): Promise<Adapter[]> {
  const all = [...SHIPPED, ...((await saved.ownAdapters.get()) ?? [])];
  return [...new Map(all.map((adapter) => [adapter.id, adapter])).values()];
}

export async function adapterOf(pairing: Pairing): Promise<Adapter | undefined> {
  const adapter = (await adapters()).find(({ id }) => id === pairing.site);
  return adapter && { ...adapter, ...locatedAt(pairing.address) };
}
