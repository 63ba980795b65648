import type { Selectors } from "../adapter";
import type { Obstacle } from "../wire.generated";
import { control, visible } from "./find";

const BOT_CHECK = [
  "#challenge-form",
  "#challenge-stage",
  "#challenge-running",
  ":is(.cf-turnstile, .h-captcha, .g-recaptcha):not([data-size=invisible], button)",
  "iframe[src*='challenges.cloudflare.com']",
  "iframe[src*=captcha]:not([src*=invisible])",
].join();
const PASSWORD = "input[type=password]";
const DIALOG = ":is(dialog, [role=dialog], [role=alertdialog])";
const ALERT = "[role=alert], [role=alertdialog]";

const LIMIT_WORDS =
  /\b(limit|quota)\b.{0,40}\b(reached|exceeded)|\b(reached|exceeded|hit)\b.{0,40}\b(limit|quota)\b|too many requests|out of (credits|messages)/is;
const SIGN_IN_WORDS =
  /\b(sign|log) ?in (again|to continue)|session (has )?expired|unauthori[sz]ed|not authenticated|invalid api key/i;

/** What stands in the way, for the user to deal with. */
export function obstacle(selectors: Selectors): Obstacle | null {
  const shows = (wanted: string | undefined) => control(selectors, wanted) !== undefined;
  const hasComposer = shows(selectors.composer);
  // Beside a working composer, a password field is a setting and a bot check a mere badge.
  const blocks = (wanted: string) => shows(hasComposer ? `${DIALOG} :is(${wanted})` : wanted);
  if (shows(selectors.bot_check) || blocks(BOT_CHECK)) return "bot_check";
  if (shows(selectors.sign_in) || blocks(PASSWORD)) return "sign_in";

  const errors = visible(selectors, selectors.error);
  const said = [...errors, ...visible(selectors, ALERT)].map((each) => each.innerText).join("\n");
  if (shows(selectors.usage_limit) || LIMIT_WORDS.test(said)) return "usage_limit";
  if (SIGN_IN_WORDS.test(said)) return "sign_in";
  return errors.length ? "page_error" : null;
}
