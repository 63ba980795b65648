// A line that tells how an action ended.

import type { ComponentChildren } from "preact";
import { Cell } from "./cell";
import { Icon } from "./Icon";

const SHOWN_MILLISECONDS = 5000;

const latest = new Cell<{ text: string; failed: boolean } | null>(null);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function announce(text: string): void {
  const notice = { text, failed: false };
  latest.set(notice);
  setTimeout(() => {
    if (latest.value === notice) latest.set(null);
  }, SHOWN_MILLISECONDS);
}

/** It stays until it is dismissed or another takes its place. */
export function complain(error: unknown): void {
  latest.set({ text: messageOf(error), failed: true });
}

export function Toast() {
  const notice = latest.use();
  return (
    <div class="toasts" role="status">
      {notice && (
        <div class={notice.failed ? "toast bad" : "toast"}>
          <span class="grow">{notice.text}</span>
          <button class="flat square" aria-label="Dismiss" onClick={() => latest.set(null)}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}

export type Tone = "good" | "warning" | "bad";

export function Callout({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <div class={`callout ${tone ?? ""}`} role={tone === "bad" ? "alert" : undefined}>
      {children}
    </div>
  );
}

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}
