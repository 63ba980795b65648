// What the connector can do in a page. It only answers, and never starts a message.
import { attach, choose, press, type } from "./act";
import { images } from "./images";
import { look } from "./look";
import { point } from "./point";

const operations = { look, type, attach, choose, press, images, point };
export type Operations = typeof operations;

interface Request {
  origin: string;
  name: keyof Operations;
  values: unknown[];
}

async function carryOut({ name, values }: Request): Promise<{ value: unknown }> {
  const operation = operations[name] as (...values: unknown[]) => unknown;
  return { value: await operation(...values) };
}

// A second listener would press every button twice. The page cannot see or set this symbol.
const LISTENING = Symbol.for("listening");
if (!(LISTENING in window)) {
  Object.assign(window, { [LISTENING]: true });
  chrome.runtime.onMessage.addListener((request: Request, _sender, answer) => {
    if (request.origin !== location.origin) return false;
    carryOut(request).then(answer, () => answer(null));
    return true;
  });
}
