import gradio from "../adapters/gradio.json";
import llamaCpp from "../adapters/llama-cpp.json";
import type { Site } from "./wire.generated";

export const REQUIRED_SELECTORS = ["composer", "send", "prompt", "reply"] as const;
export const OPTIONAL_SELECTORS = [
  "stop",
  "ignore",
  "file_input",
  "attached",
  "error",
  "sign_in",
  "bot_check",
  "usage_limit",
] as const;

export type Selectors = Record<(typeof REQUIRED_SELECTORS)[number], string> &
  Partial<Record<(typeof OPTIONAL_SELECTORS)[number], string>>;

/** Selectors to click, one after the other. */
export type Clicks = string[];

/** A site, as docs/browser-sites.md describes it. */
export interface Adapter {
  id: string;
  title: string;
  origin: string;
  path?: string;
  opening_query?: string;
  selectors: Selectors;
  new_chat?: Clicks;
  models?: Record<string, Clicks>;
  efforts?: Partial<Record<Site["efforts"][number], Clicks>>;
  takes_images?: boolean;
  takes_files?: boolean;
  max_characters?: number;
  context_window?: number;
}

export const SHIPPED: Adapter[] = [llamaCpp, gradio];

export function addressOf(adapter: Adapter): string {
  return adapter.origin + (adapter.path ?? "/");
}

export function openingAddressOf(adapter: Adapter): string {
  const url = new URL(addressOf(adapter));
  url.search = [url.search, adapter.opening_query].filter(Boolean).join("&");
  return url.href;
}

export function locatedAt(address: string): Pick<Adapter, "origin" | "path"> {
  const { origin, pathname, search, hash } = new URL(address);
  return { origin, path: pathname + search + hash };
}

/** A pattern without a port would match every port of the host. */
export function patternOf(origin: string): string {
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === "https:" ? 443 : 80)}/*`;
}

export function siteOf(adapter: Adapter): Site {
  return {
    id: adapter.id,
    title: adapter.title,
    origin: adapter.origin,
    models: Object.keys(adapter.models ?? {}),
    efforts: Object.keys(adapter.efforts ?? {}) as Site["efforts"],
    takes_images: adapter.takes_images ?? false,
    takes_files: adapter.takes_files ?? false,
    max_characters: adapter.max_characters ?? null,
    context_window: adapter.context_window ?? null,
  };
}
