// The user may open the connector's tab at any time. Only how often they act is counted.
import type { Selectors } from "../adapter";
import { stopButton } from "./find";

export interface Hands {
  /** Presses of a key or a pointer, and steps through the tab's history. */
  touches: number;
  /** Presses of the page's stop button. */
  stops: number;
}

export function watchHands(selectors: Selectors): Hands {
  const hands = { touches: 0, stops: 0 };
  const count = (event: Event) => {
    if (!event.isTrusted) return;
    hands.touches++;
    const stop = event.type === "click" && stopButton(selectors);
    if (stop && event.composedPath().includes(stop)) hands.stops++;
  };
  for (const name of ["pointerdown", "keydown", "click", "popstate"])
    addEventListener(name, count, { capture: true });
  return hands;
}
