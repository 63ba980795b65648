// The guide that lies over a site while the user points at its parts.
import type { Selectors } from "../adapter";
import { describeControl, describeMessage } from "./describe";

const PREPARE =
  "Sign in if you must. Send any message and wait for the reply. Then type a word, so that the " +
  "send button shows.";
const COMPOSERS = "textarea, [contenteditable]:not([contenteditable=false])";
const BUTTONS = "button, [role=button], input[type=submit]";
const PANEL =
  "position: fixed; top: 12px; left: 50%; translate: -50%; width: min(34rem, 90vw); " +
  "padding: 12px 16px; border-radius: 8px; background: #10243e; color: #fff; " +
  "font: 15px/1.5 system-ui; box-shadow: 0 4px 16px #0006; pointer-events: auto; cursor: auto";

let outcome: Selectors | "cancelled" | "pointing" | undefined;

/** The first call shows the guide. The caller asks again until there is an outcome. */
export function point(): Selectors | "cancelled" | "pointing" {
  if (!outcome && document.readyState !== "loading") {
    outcome = "pointing";
    void guide();
  }
  return outcome ?? "pointing";
}

function add<Tag extends keyof HTMLElementTagNameMap>(parent: Element, tag: Tag, style: string) {
  const made = parent.appendChild(document.createElement(tag));
  made.style.cssText = `all: revert; ${style}`;
  return made;
}

/** Only the user's own clicks count, not those of the page's scripts. */
function clickOn(target: HTMLElement): Promise<MouseEvent> {
  return new Promise((resolve) => {
    target.onclick = (event) => {
      event.stopPropagation();
      if (event.isTrusted) resolve(event);
    };
  });
}

/** By its box, because a disabled button often lets the pointer through. */
function under({ clientX, clientY }: MouseEvent, kind: string, cover: Element) {
  const holdsPointer = (element: Element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
  };
  const found = kind
    ? [...document.querySelectorAll(kind)].filter(holdsPointer).reverse()
    : document.elementsFromPoint(clientX, clientY);
  return found.find((element) => !cover.contains(element));
}

async function guide(): Promise<void> {
  const cover = add(
    document.documentElement,
    "div",
    "position: fixed; inset: 0; z-index: 2147483647; pointer-events: none; cursor: crosshair",
  );
  const frame = add(cover, "div", "position: fixed; outline: 3px solid #2f81f7; display: none");
  const panel = add(cover, "section", PANEL);
  panel.ariaLabel = "Handrail";
  panel.onclick = (event) => event.stopPropagation();
  const text = add(panel, "p", "margin: 0 0 8px");
  text.role = "status";
  const start = add(panel, "button", "font: inherit; margin-right: 8px");
  const cancel = add(panel, "button", "font: inherit");
  [text.textContent, start.textContent, cancel.textContent] = [PREPARE, "Start pointing", "Cancel"];
  void clickOn(cancel).then(() => (outcome = "cancelled"));
  await clickOn(start);
  start.remove();
  cover.style.pointerEvents = "auto";

  async function ask(request: string, kind = ""): Promise<Element> {
    text.textContent = request;
    cover.onmousemove = (event) => {
      const box = under(event, kind, cover)?.getBoundingClientRect();
      frame.style.display = box ? "block" : "none";
      for (const side of ["left", "top", "width", "height"] as const) {
        frame.style[side] = `${box?.[side] ?? 0}px`;
      }
    };
    for (;;) {
      const found = under(await clickOn(cover), kind, cover);
      if (found) return found;
      text.textContent = `That is something else. ${request}`;
    }
  }

  for (let again = ""; ; again = "Those cannot be told from the rest of the page. Try again. ") {
    const box = await ask(`${again}1 of 4: click the box in which you type.`, COMPOSERS);
    const button = await ask("2 of 4: click the send button.", BUTTONS);
    const answer = await ask("3 of 4: click the text of the reply.");
    const question = await ask("4 of 4: click the text of the message that you sent.");
    const [composer, send] = [describeControl(box), describeControl(button)];
    const reply = describeMessage(answer, [question, box]);
    const prompt = describeMessage(question, [answer, box]);
    if (composer && send && reply && prompt) {
      outcome = { composer, send, prompt, reply };
      return;
    }
  }
}
