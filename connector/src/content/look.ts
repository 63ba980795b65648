import type { Selectors } from "../adapter";
import { TICK } from "../tick";
import type { Obstacle } from "../wire.generated";
import { cleanHtml } from "./clean";
import { all, control, isEnabled, lastReply, stopButton } from "./find";
import { type Hands, watchHands } from "./hands";
import { picturesIn } from "./images";
import { obstacle } from "./obstacles";

export interface View extends Hands {
  obstacle: Obstacle | null;
  /** Differs for each load of the page. */
  visit: number;
  loaded: boolean;
  query: string;
  /** Milliseconds since the page last changed. */
  quiet: number;
  hasComposer: boolean;
  send: "absent" | "disabled" | "enabled";
  /** The page shows a stop button, or has disabled its composer. */
  busy: boolean;
  attached: number;
  prompts: number;
  lastPrompt: string;
  /** The reply to the last prompt. */
  html: string;
  pictures: string[];
}

// Cleaning a long reply is too slow to repeat while nothing changes.
let html: string | undefined;
let changedAt = performance.now();
let changes: MutationObserver | undefined;
let hands: Hands | undefined;

export function look(selectors: Selectors): View {
  document.dispatchEvent(new Event(TICK));
  if (!changes) {
    changes = new MutationObserver(() => ([html, changedAt] = [undefined, performance.now()]));
    const everything = { subtree: true, childList: true, characterData: true, attributes: true };
    changes.observe(document, everything);
  }
  const composer = control(selectors, selectors.composer);
  const send = control(selectors, selectors.send);
  const prompts = all(selectors, selectors.prompt);
  const reply = lastReply(selectors);
  return {
    ...(hands ??= watchHands(selectors)),
    obstacle: obstacle(selectors),
    visit: performance.timeOrigin,
    loaded: document.readyState === "complete",
    query: location.search,
    quiet: performance.now() - changedAt,
    hasComposer: composer !== undefined,
    send: !send ? "absent" : isEnabled(send) ? "enabled" : "disabled",
    busy: stopButton(selectors) !== undefined || (composer !== undefined && !isEnabled(composer)),
    attached: all(selectors, selectors.attached).length,
    prompts: prompts.length,
    lastPrompt: prompts.at(-1)?.textContent.slice(-2000) ?? "",
    html: (html ??= cleanHtml(reply, selectors.ignore)),
    pictures: picturesIn(reply, selectors.ignore).map(({ src }) => src.slice(-200)),
  };
}
