// What a user would do with keyboard and mouse. Each returns false if the page is not ready for it.
import type { Clicks, Selectors } from "../adapter";
import type { Attachment } from "../wire.generated";
import { all, control, isEnabled, stopButton } from "./find";

export function type(selectors: Selectors, text: string): boolean {
  const composer = control(selectors, selectors.composer);
  if (!composer || !isEnabled(composer)) return false;
  composer.focus();
  if (composer instanceof HTMLTextAreaElement || composer instanceof HTMLInputElement) {
    composer.value = text;
    composer.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertText" }));
    return composer.value === text.replace(/\r\n?/g, "\n");
  }
  getSelection()?.selectAllChildren(composer);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- rich editors heed nothing else
  document.execCommand("insertText", false, text);
  const letters = (of: string) => of.replace(/\s/g, "");
  return letters(composer.textContent) === letters(text);
}

export function attach(selectors: Selectors, { name, media_type, data }: Attachment): boolean {
  const input = all(selectors, selectors.file_input).at(-1);
  if (!(input instanceof HTMLInputElement)) return false;
  const chosen = new DataTransfer();
  chosen.items.add(new File([Uint8Array.fromBase64(data)], name, { type: media_type }));
  input.files = chosen.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
  return true;
}

/** Clicks the furthest step that shows, since a menu may be open already. Returns those left. */
export function choose(selectors: Selectors, clicks: Clicks): Clicks {
  for (const [index, step] of [...clicks.entries()].reverse()) {
    const option = all(selectors, step).find((each) => each instanceof HTMLOptionElement);
    const target = option ?? control(selectors, step);
    if (!target || !isEnabled(target)) continue;
    if (option) {
      option.selected = true;
      for (const name of ["input", "change"]) {
        option.closest("select")?.dispatchEvent(new Event(name, { bubbles: true }));
      }
    } else {
      click(target);
    }
    return clicks.slice(index + 1);
  }
  return clicks;
}

export function press(selectors: Selectors, which: "send" | "stop"): boolean {
  const button = which === "stop" ? stopButton(selectors) : control(selectors, selectors.send);
  if (!button || !isEnabled(button)) return false;
  button.click();
  return true;
}

/** Menus open on any of these events. */
function click(target: HTMLElement): void {
  const how = { bubbles: true, cancelable: true, pointerType: "mouse" };
  for (const name of ["pointerdown", "mousedown"])
    target.dispatchEvent(new PointerEvent(name, how));
  target.focus();
  if (!document.hasFocus()) target.dispatchEvent(new FocusEvent("focus"));
  for (const name of ["pointerup", "mouseup"]) target.dispatchEvent(new PointerEvent(name, how));
  target.click();
}
