// Reads what the user types. Each throws an error that says what to put right.
import { type Adapter, OPTIONAL_SELECTORS, REQUIRED_SELECTORS } from "../adapter";
import type { Pairing } from "../saved";
import { PAIRING_PREFIX, type Site } from "../wire.generated";

const NAME = /^[0-9A-Za-z][\w.-]{0,63}$/;
const ORIGIN = /^https?:\/\/[\w.:[\]-]{1,260}$/;
const EFFORTS: Site["efforts"] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

export function readPairingValue(text: string): Pick<Pairing, "port" | "id" | "secret"> {
  const form = new RegExp(`^${PAIRING_PREFIX}\\.(\\d{1,5})\\.([0-9a-f]{16,64})\\.([0-9a-f]+)$`);
  const [, port, id, secret] = form.exec(text.trim()) ?? [];
  if (id && secret && Number(port) <= 65535) return { port: Number(port), id, secret };
  throw new Error(`That is not a pairing value. Paste all of it, from "${PAIRING_PREFIX}" on.`);
}

export function readAddress(text: string): URL {
  const url = URL.parse(text.trim());
  if (url && ORIGIN.test(url.origin) && !url.username && !url.password) return url;
  throw new Error("Give the page's address from http:// or https:// on, without a password.");
}

type Rule = [fits: (value: unknown) => boolean, wanted: string];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const matches = (form: RegExp) => (value: unknown) => typeof value === "string" && form.test(value);
const isClicks = (value: unknown) => Array.isArray(value) && value.every(isSelector);
const isMenu = (isName: (name: string) => boolean) => (value: unknown) =>
  isObject(value) &&
  Object.keys(value).length <= 100 &&
  Object.entries(value).every(([name, clicks]) => isName(name) && isClicks(clicks));

function isSelector(value: unknown): boolean {
  if (typeof value !== "string") return false;
  try {
    document.querySelector(value);
    return true;
  } catch {
    return false;
  }
}

const FLAG: Rule = [(value) => typeof value === "boolean", "true or false"];
const SIZE: Rule = [
  (value) => Number.isSafeInteger(value) && Number(value) >= 1000,
  "a whole number of at least 1000",
];
const FIELDS: Record<keyof Adapter, Rule> = {
  id: [matches(NAME), "up to 64 letters, digits, dots and dashes"],
  title: [matches(/^\P{Cc}{1,80}$/u), "one line of up to 80 characters"],
  origin: [
    (value) => matches(ORIGIN)(value) && URL.parse(String(value))?.origin === value,
    "like https://chat.example.com, with no path",
  ],
  path: [matches(/^\//), "a path that begins with /"],
  opening_query: [matches(/^[\w.=&-]+$/), "a query such as new=true"],
  selectors: [isObject, "an object"],
  new_chat: [isClicks, "a list of CSS selectors"],
  models: [isMenu(matches(NAME)), "up to 100 names without spaces, each with a list of selectors"],
  efforts: [
    isMenu((name) => EFFORTS.some((effort) => effort === name)),
    `any of ${EFFORTS.join(", ")}, each with a list of selectors`,
  ],
  takes_images: FLAG,
  takes_files: FLAG,
  max_characters: SIZE,
  context_window: SIZE,
};
const SELECTORS = Object.fromEntries<Rule>(
  [...REQUIRED_SELECTORS, ...OPTIONAL_SELECTORS].map((name) => [
    name,
    [isSelector, "a CSS selector"],
  ]),
);

function check(given: object, rules: Record<string, Rule>, required: readonly string[]): void {
  const values = new Map<string, unknown>(Object.entries(given));
  for (const name of new Set([...required, ...values.keys()])) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) throw new Error(`"${name}" is unknown. Use: ${Object.keys(rules).join(", ")}.`);
    if (!rule[0](values.get(name))) throw new Error(`"${name}" must be ${rule[1]}.`);
  }
}

export function readAdapter(text: string): Adapter {
  const given: unknown = JSON.parse(text.trim());
  if (!isObject(given)) throw new Error("An adapter is a JSON object.");
  check(given, FIELDS, ["id", "title", "origin", "selectors"]);
  const adapter = given as unknown as Adapter;
  const attaching = adapter.takes_images || adapter.takes_files ? ["file_input", "attached"] : [];
  check(adapter.selectors, SELECTORS, [...REQUIRED_SELECTORS, ...attaching]);
  return adapter;
}
