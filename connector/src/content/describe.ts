// Makes selectors for the elements that the user points at, from names that outlast a reload.

const ATTRIBUTE = /^(data-.*(test|role|author|sender).*|id|name|aria-label|placeholder|type)$/;
const GENERATED = /\d{2}|[a-z]\d[a-z]|^(svelte|css|sc|jsx)-/i;
const STATE = /active|focus|hover|disabled|selected|last|latest|unstable|streaming/i;
const MESSAGE_WORDS =
  /assistant|bot|model|answer|response|reply|user|human|query|prompt|message|markdown|prose/i;
const MARKDOWN = "p, li, ul, ol, pre, code, table, blockquote, h1, h2, h3, h4, h5, h6";

function names(element: Element): string[] {
  const lasting = (value: string) => /^[\p{L}\w .…-]{1,40}$/u.test(value) && !GENERATED.test(value);
  const attributes = [...element.attributes]
    .filter(({ name, value }) => ATTRIBUTE.test(name) && lasting(value))
    .sort((a, b) => Number(b.name.startsWith("data-")) - Number(a.name.startsWith("data-")))
    .map(({ name, value }) => `[${CSS.escape(name)}='${value}']`);
  const classes = [...element.classList]
    .filter((name) => lasting(name) && !STATE.test(name))
    .map((name) => `.${CSS.escape(name)}`);
  return [...attributes, ...classes].map((name) => element.localName + name);
}

function lineage(element: Element | null): Element[] {
  return element && element !== document.body ? [element, ...lineage(element.parentElement)] : [];
}

/** A selector for this element and no other. */
export function describeControl(element: Element): string | undefined {
  const own = [...names(element), element.localName];
  const scopes = lineage(element.parentElement).flatMap(names);
  const scoped = scopes.flatMap((scope) => own.map((name) => `${scope} ${name}`));
  return [...own, ...scoped].find((selector) => document.querySelectorAll(selector).length === 1);
}

/** A selector for messages like the one around `inside`, that takes in none of `others`. */
export function describeMessage(inside: Element, others: Element[]): string | undefined {
  const fitting = lineage(inside)
    .filter((element) => !element.closest(MARKDOWN))
    .flatMap(names)
    .filter((selector) => others.every((other) => !other.closest(selector)));
  return fitting.find((selector) => MESSAGE_WORDS.test(selector)) ?? fitting[0];
}
