import type { Operations } from "./content/main";
import type { Failed } from "./wire.generated";

/** Ends a turn. */
export class Stopped extends Error {
  constructor(readonly reason: Failed["reason"]) {
    super(reason);
  }
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function findTab(id: number): Promise<chrome.tabs.Tab | undefined> {
  return chrome.tabs.get(id).catch(() => undefined);
}

/** The browser tells the address only of a site that the user has granted. */
export function isAt(origin: string, tab: chrome.tabs.Tab | undefined): tab is chrome.tabs.Tab {
  return URL.parse(tab?.url ?? "")?.origin === origin;
}

/** A tab in which the content script's operations can be called. */
export class Tab {
  constructor(
    readonly id: number,
    private readonly origin: string,
  ) {}

  /** Undefined while the tab is between two pages. Nothing is ever carried out twice. */
  async call<Name extends keyof Operations>(
    name: Name,
    ...values: Parameters<Operations[Name]>
  ): Promise<Awaited<ReturnType<Operations[Name]>> | undefined> {
    try {
      const request = { origin: this.origin, name, values };
      const answer: { value: Awaited<ReturnType<Operations[Name]>> } | null =
        await chrome.tabs.sendMessage(this.id, request, { frameId: 0 });
      if (!answer) throw new Stopped("page_changed");
      return answer.value;
    } catch (error) {
      if (error instanceof Stopped) throw error;
      await this.enter();
      return undefined;
    }
  }

  private async enter(): Promise<void> {
    const tab = await findTab(this.id);
    if (!tab) throw new Stopped("tab_closed");
    const loaded = tab.status === "complete";
    if (!isAt(this.origin, tab)) {
      if (loaded) throw new Stopped("sign_in"); // that is what sites send their visitors away for
      return;
    }
    const now = { target: { tabId: this.id }, injectImmediately: true };
    try {
      await chrome.scripting.executeScript({ ...now, files: ["clock.js"], world: "MAIN" });
      await chrome.scripting.executeScript({ ...now, files: ["content.js"] });
    } catch {
      // No script may enter the browser's own error page.
      const after = await findTab(this.id);
      if (loaded && after?.status === "complete" && after.url === tab.url) {
        throw new Stopped("unreachable");
      }
    }
  }
}
