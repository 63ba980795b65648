import type { Selectors } from "../adapter";

/** Some pages draw the HTML in a message, so nothing in one may pass for a part of the page. */
export function all(selectors: Selectors, wanted: string | undefined): HTMLElement[] {
  if (!wanted) return [];
  const messages = `${selectors.prompt}, ${selectors.reply}`;
  return [...document.querySelectorAll<HTMLElement>(wanted)].filter(
    (element) => !element.parentElement?.closest(messages),
  );
}

export function visible(selectors: Selectors, wanted: string | undefined): HTMLElement[] {
  return all(selectors, wanted).filter((element) =>
    element.checkVisibility({ visibilityProperty: true }),
  );
}

export function control(selectors: Selectors, wanted: string | undefined): HTMLElement | undefined {
  return visible(selectors, wanted).at(-1);
}

export function isEnabled(element: Element): boolean {
  return !element.matches(":disabled, [aria-disabled=true], [readonly], [contenteditable=false]");
}

export function stopButton(selectors: Selectors): HTMLElement | undefined {
  const usual = "button:is([aria-label^=stop i], [title^=stop i], [data-testid^=stop i])";
  return control(selectors, selectors.stop ?? usual);
}

/** The blocks of the reply to the last prompt. */
export function lastReply(selectors: Selectors): HTMLElement[] {
  const prompt = all(selectors, selectors.prompt).at(-1);
  return all(selectors, selectors.reply).filter(
    (block) => prompt && prompt.compareDocumentPosition(block) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
}
