// One prompt and its reply. The worker does all the waiting, because a hidden tab's timers are slow
// and a page may navigate in the middle of a turn.
import { isAllowed } from "../access";
import type { Adapter, Clicks } from "../adapter";
import type { View } from "../content/look";
import { sleep, Stopped, type Tab } from "../tab";
import type { Ask, Failed, FromConnector } from "../wire.generated";
import { begin, remember, resume } from "./conversations";
import { markOf, Reply } from "./reply";

const LOOK_MS = 20;
const LOAD_MS = 120_000;
const APPEAR_MS = 30_000;
const STARTED_MS = 250;
const RESTLESS_MS = 3000; // some pages never stop changing
const PROGRESS_MS = 100;

export class Turn {
  private cancelled = false;
  private interrupt: (() => void) | undefined;

  constructor(
    private readonly adapter: Adapter,
    readonly ask: Ask,
    private readonly send: (message: FromConnector) => void,
  ) {}

  cancel(): void {
    this.cancelled = true;
    this.interrupt?.();
  }

  async run(): Promise<void> {
    try {
      if (!(await isAllowed(this.adapter.origin))) throw new Stopped("no_permission");
      const tab = await this.open();
      await remember({ id: this.ask.conversation, tab: tab.id, mark: null });
      const before = await this.compose(tab);
      await this.exchange(tab, before);
    } catch (error) {
      if (!(error instanceof Stopped)) console.error(error);
      const reason = error instanceof Stopped ? error.reason : "page_changed";
      const allowed = await isAllowed(this.adapter.origin);
      this.send({
        type: "failed",
        turn: this.ask.turn,
        reason: allowed ? reason : "no_permission",
      });
    }
  }

  private async open(): Promise<Tab> {
    const { conversation, after } = this.ask;
    if (after !== null) {
      const tab = await resume(this.adapter, conversation, after);
      const view = await this.ready(tab);
      if (view.busy || view.attached || (await markOf(view)) !== after) throw new Stopped("lost");
      return tab;
    }
    const tab = await begin(this.adapter, conversation, (opened) => this.started(opened));
    await this.choose(tab, this.adapter.new_chat);
    return tab;
  }

  private async ready(tab: Tab): Promise<View> {
    await this.until(tab, (view) => view.loaded || view.hasComposer, "unreachable", LOAD_MS);
    return this.until(tab, (view) => view.hasComposer);
  }

  /** A page shows its composer before its scripts have started, and loses what is sent by then. */
  private async started(tab: Tab): Promise<void> {
    const query = this.adapter.opening_query;
    await this.ready(tab);
    const restless = performance.now() + RESTLESS_MS;
    await this.until(tab, (view) =>
      query
        ? !view.query.includes(query)
        : (view.loaded && view.quiet >= STARTED_MS) || performance.now() > restless,
    );
  }

  /** Returns the page as it was with an empty composer. */
  private async compose(tab: Tab): Promise<View> {
    const { selectors, models, efforts } = this.adapter;
    const { model, effort, attachments, text } = this.ask;
    if (model) await this.choose(tab, models?.[model]);
    if (effort) await this.choose(tab, efforts?.[effort]);
    const before = await this.until(tab, (view) => view.hasComposer && !view.busy);
    for (const [index, attachment] of attachments.entries()) {
      await this.until(tab, () => tab.call("attach", selectors, attachment));
      await this.until(tab, (view) => view.attached > index, "page_error", LOAD_MS);
    }
    await this.until(tab, () => tab.call("type", selectors, text));
    await this.until(tab, (view) => view.send === "enabled");
    return before;
  }

  private async choose(tab: Tab, clicks: Clicks = []): Promise<void> {
    if (!clicks.length) return;
    await this.until(tab, async () => {
      clicks = (await tab.call("choose", this.adapter.selectors, clicks)) ?? clicks;
      return !clicks.length;
    });
  }

  private async exchange(tab: Tab, before: View): Promise<void> {
    const { selectors } = this.adapter;
    const { turn, conversation } = this.ask;
    this.send({ type: "sent", turn });
    try {
      // No answer means that the press made the page navigate.
      await this.until(tab, async () => (await tab.call("press", selectors, "send")) ?? true);
      const last = await this.follow(tab, before);
      const pictures = last.pictures.length
        ? await this.interruptible(tab.call("images", selectors))
        : undefined;
      const missed = pictures?.missed ?? last.pictures.length;
      const note = missed ? `<p>(Images in the page that could not be read: ${missed})</p>` : "";
      const mark = await markOf(last);
      await remember({ id: conversation, tab: tab.id, mark });
      this.send({ type: "done", turn, html: last.html + note, images: pictures?.read ?? [], mark });
    } catch (error) {
      if (this.cancelled) void tab.call("press", selectors, "stop").catch(() => undefined);
      throw error;
    }
  }

  private follow(tab: Tab, before: View): Promise<View> {
    const reply = new Reply(before, this.adapter.selectors.stop !== undefined);
    let [shown, shownAt] = ["", 0];
    const isOver = (view: View) => {
      const over = reply.isOver(view);
      if (!over && reply.html !== shown && performance.now() - shownAt >= PROGRESS_MS) {
        [shown, shownAt] = [reply.html, performance.now()];
        this.send({ type: "progress", turn: this.ask.turn, html: shown });
      }
      return over;
    };
    return this.until(tab, isOver, "no_reply", Infinity);
  }

  /** Looks at the page until `holds`. Any obstacle on the way ends the turn. */
  private async until(
    tab: Tab,
    holds: (view: View) => boolean | Promise<boolean | undefined>,
    otherwise: Failed["reason"] = "page_changed",
    patience = APPEAR_MS,
  ): Promise<View> {
    const deadline = performance.now() + patience;
    while (performance.now() < deadline) {
      const view = await this.interruptible(tab.call("look", this.adapter.selectors));
      if (view?.obstacle) throw new Stopped(view.obstacle);
      if (view && (await this.interruptible(Promise.resolve(holds(view))))) return view;
      await sleep(LOOK_MS);
    }
    throw new Stopped(otherwise);
  }

  /** A page that hangs, or shows a dialog, does not answer. */
  private interruptible<Value>(work: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const giveUp = setTimeout(() => reject(new Stopped("no_reply")), LOAD_MS);
      this.interrupt = () => reject(new Stopped("cancelled"));
      if (this.cancelled) this.interrupt();
      void work.then(resolve, reject).finally(() => clearTimeout(giveUp));
    });
  }
}
