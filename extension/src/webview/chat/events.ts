// How events change a chat on show, here and in the team server's portal.

import type { ItemEvent } from "../../messages";
import type { ChatState, Item } from "../../protocol.generated";

export interface Shown {
  items: Item[];
  more: boolean;
  running: boolean;
  chatState: ChatState;
}

/** A command can print without end. Its final item brings the engine's own bounded text. */
const LIVE_OUTPUT_CHARACTERS = 20_000;
/** Older items leave the page when a task starts. Show Earlier brings them back. */
const KEPT_ITEMS = 1000;

export function withEarlier<State extends Shown>(
  state: State,
  page: Pick<Shown, "items" | "more">,
): State {
  const oldest = state.items[0]?.id ?? Infinity;
  const earlier = page.items.filter(({ id }) => id < oldest);
  return { ...state, items: [...earlier, ...state.items], more: page.more };
}

export function applyEvent<State extends Shown>(state: State, event: ItemEvent): State {
  const { items } = state;
  switch (event.type) {
    case "upsert": {
      const { item } = event;
      const place = items.findLastIndex(({ id }) => id < item.id) + 1;
      const updated = items.toSpliced(place, items[place]?.id === item.id ? 1 : 0, item);
      if (item.type !== "prompt") {
        return { ...state, items: updated, running: state.running && item.type !== "result" };
      }
      const more = state.more || updated.length > KEPT_ITEMS;
      return { ...state, items: updated.slice(-KEPT_ITEMS), more, running: true };
    }
    case "delta":
      return {
        ...state,
        items: items.map((item) => (item.id === event.id ? extend(item, event.text) : item)),
      };
    case "discard":
      return { ...state, items: items.filter(({ id }) => id !== event.id) };
    case "state":
      return { ...state, chatState: event.state };
  }
}

function extend(item: Item, more: string): Item {
  if (!("text" in item)) return item;
  const text = item.text + more;
  return { ...item, text: item.type === "tool" ? text.slice(-LIVE_OUTPUT_CHARACTERS) : text };
}
