// The address bar is the only record of which page is on show.

import { Cell } from "../ui/cell";

export const address = new Cell(new URL(location.href));

export function navigate(path: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", path);
  address.set(new URL(location.href));
}

export function here(): string {
  return location.pathname + location.search + location.hash;
}

/** Where to go after signing in. Anybody can write such a link, so it must stay on this server. */
export function nextPath(): string {
  const next = URL.parse(address.value.searchParams.get("next") ?? "/", location.origin);
  if (next?.origin !== location.origin || next.pathname.startsWith("//")) return "/";
  return next.pathname + next.search + (next.hash || location.hash);
}

/** The secret of a link. It travels after the `#`, which no server or proxy logs. */
export function linkToken(): string {
  return address.value.hash.slice(1);
}

export function followLinks(): void {
  addEventListener("popstate", () => address.set(new URL(location.href)));
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    const path = link?.getAttribute("href") ?? "";
    if (modified || event.defaultPrevented || !/^\/(?!\/|api\/|assets\/)/.test(path)) return;
    event.preventDefault();
    navigate(path);
  });
}
