import type { View } from "../content/look";
import { Stopped } from "../tab";

const MAX_HTML = 4_000_000; // what the broker accepts
const SETTLE_LOOKS = 4; // a page may draw the end of a reply a few frames after it is done
const UNSURE_MS = 3000;
const IDLE_MS = 60_000;
const STALLED_MS = 30 * 60_000;

/** Changes when the page's conversation does. */
export async function markOf(view: View): Promise<string> {
  const seen = new TextEncoder().encode(`${view.prompts} ${view.html}`);
  return new Uint8Array(await crypto.subtle.digest("SHA-256", seen)).toHex();
}

/** Tells from one view of the page after another when a reply is complete. */
export class Reply {
  html = "";
  private state = "";
  private changedAt = performance.now();
  private sameLooks = 0;
  private begun = false;
  private wasBusy = false;
  /** The last view with the new prompt, before the user touched the page. */
  private untouched: View | undefined;

  constructor(
    private readonly before: View,
    private readonly knowsStop: boolean,
  ) {}

  isOver(view: View): boolean {
    const { before } = this;
    // Until the page shows the new prompt, its last reply is the previous one.
    // Their count alone would not do on a page that drops old messages as new ones come.
    const movedOn = view.lastPrompt !== before.lastPrompt && view.html !== before.html;
    this.begun ||= view.prompts > before.prompts || movedOn;
    // Many pages take the send button away while they answer.
    const busy = view.busy || (before.send !== "absent" && view.send === "absent");
    const state = [this.begun, busy, view.html, ...view.pictures].join();
    if (state === this.state) this.sameLooks++;
    else [this.state, this.changedAt, this.sameLooks] = [state, performance.now(), 0];
    const quiet = performance.now() - this.changedAt;
    if (view.html.length > MAX_HTML) throw new Stopped("page_error");

    if (this.begun && this.isDisturbed(view)) throw new Stopped("no_reply");

    this.html = this.begun ? view.html : "";
    const hasContent = this.begun && (view.html !== "" || view.pictures.length > 0);
    this.wasBusy ||= busy && (this.knowsStop || hasContent);
    if (busy || !hasContent) {
      if (quiet > (busy ? STALLED_MS : IDLE_MS)) throw new Stopped("no_reply");
      return false;
    }
    // A page that gives no sign of writing is done when it has been quiet for a while.
    return this.sameLooks >= SETTLE_LOOKS && (this.wasBusy || quiet >= UNSURE_MS);
  }

  /** Half a reply, or one from another conversation, looks just like a finished one. */
  private isDisturbed(view: View): boolean {
    const known = this.untouched ?? view;
    const isSameVisit = view.visit === known.visit;
    // A page may move to the conversation's own address, but not once the reply has begun.
    if (!isSameVisit && this.html !== "") return true;
    if (isSameVisit && view.touches !== known.touches) {
      return view.stops !== known.stops || view.lastPrompt !== known.lastPrompt;
    }
    this.untouched = view; // left alone, a page may redraw the prompt as it likes
    return false;
  }
}
