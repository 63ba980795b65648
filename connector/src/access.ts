import { patternOf } from "./adapter";

export function isAllowed(origin: string): Promise<boolean> {
  return chrome.permissions.contains({ origins: [patternOf(origin)] });
}

/** The browser asks the user, and only straight after a click. */
export async function allow(origin: string): Promise<void> {
  if (await chrome.permissions.request({ origins: [patternOf(origin)] })) return;
  throw new Error(`The connector needs access to ${origin}. Try again, and choose Allow.`);
}

export async function keepAccessOnlyTo(origin?: string): Promise<void> {
  const { origins = [] } = await chrome.permissions.getAll();
  const others = origins.filter((pattern) => pattern !== (origin && patternOf(origin)));
  await chrome.permissions.remove({ origins: others });
}
