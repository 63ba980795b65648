import type { FromPage, ToPage, Values } from "../pageMessages";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const api = acquireVsCodeApi();

let acts = 0;

/** Gives the act's number. */
export function act(id: string, values: Values = {}): number {
  api.postMessage({ type: "act", id, values, number: ++acts });
  return acts;
}

export function connect(listener: (message: ToPage) => void): void {
  window.addEventListener("message", (event: MessageEvent<ToPage>) => {
    if (event.origin === window.origin) listener(event.data);
  });
  api.postMessage({ type: "ready" });
}
