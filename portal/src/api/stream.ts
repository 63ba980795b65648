// A chat's or a run's events, over a connection that is made again whenever it breaks or falls silent.

import { refreshMe } from "../shell/session";
import { complain } from "../ui/notices";
import { Refusal, refusalOf } from "./client";

/** The server sends something every 5 seconds. EventSource would not tell when that stops. */
const SILENCE_MILLISECONDS = 15_000;
const RETRY_MILLISECONDS = { least: 500, most: 5000 };

export interface Listener {
  /** Every connection begins with all that there is so far. */
  event(name: string, data: unknown): void;
  lost(): void;
  closed(cause: string): void;
}

export async function follow(url: string, listener: Listener, stop: AbortSignal): Promise<void> {
  let pause = RETRY_MILLISECONDS.least;
  for (;;) {
    try {
      for await (const [name, data] of messages(url, stop)) {
        pause = RETRY_MILLISECONDS.least;
        if (name === "closed") throw new Refusal(410, name, (data as { message: string }).message);
        listener.event(name, data);
      }
    } catch (error) {
      if (error instanceof Refusal && error.status < 500 && error.status !== 429) {
        listener.closed(error.message);
        await refreshMe().catch(complain); // the cause may be that the session has ended
        return;
      }
    }
    if (stop.aborted) return;
    listener.lost();
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(2 * pause, RETRY_MILLISECONDS.most);
  }
}

async function* messages(url: string, stop: AbortSignal): AsyncGenerator<[string, unknown]> {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), SILENCE_MILLISECONDS);
  let watchdog = watch();
  try {
    const response = await fetch(url, { signal: AbortSignal.any([stop, silence.signal]) });
    if (!response.ok || !response.body) throw await refusalOf(response);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      const blocks = (rest + read.value).split("\n\n");
      rest = blocks.pop() ?? "";
      for (const lines of blocks.map((block) => block.split("\n"))) {
        const field = (name: string) =>
          lines.find((line) => line.startsWith(name))?.slice(name.length);
        const data = field("data:");
        if (data) yield [field("event:")?.trim() ?? "", JSON.parse(data)];
      }
    }
  } finally {
    clearTimeout(watchdog);
    silence.abort();
  }
}
