import type { Selectors } from "../adapter";
import type { Image } from "../wire.generated";
import { lastReply } from "./find";

const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_COUNT = 20;
const MAX_BYTES = 32 * 2 ** 20; // in all; as base64 they must fit one message
const PATIENCE_MS = 60_000;

export function picturesIn(blocks: Element[], ignore: string | undefined): HTMLImageElement[] {
  return blocks
    .flatMap((block) => [...block.querySelectorAll("img")])
    .filter((image) => image.src && image.checkVisibility() && !(ignore && image.closest(ignore)));
}

/** The files behind the last reply's pictures, and how many of them could not be had. */
export async function images(selectors: Selectors): Promise<{ read: Image[]; missed: number }> {
  const pictures = picturesIn(lastReply(selectors), selectors.ignore);
  const distinct = [...new Map(pictures.map((image) => [image.src, image])).values()];
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const read: Image[] = [];
  let room = MAX_BYTES;
  for (const picture of distinct.slice(0, MAX_COUNT)) {
    const file = await fileOf(picture, signal).catch(() => undefined);
    if (!file || file.size > room) continue;
    room -= file.size;
    const data = new Uint8Array(await file.arrayBuffer()).toBase64();
    read.push({ type: "image", media_type: file.type, data });
  }
  return { read, missed: distinct.length - read.length };
}

// A reply can name any address as a picture, such as one that answers with the user's session. So
// only what the page has itself loaded and drawn is read.
async function fileOf(picture: HTMLImageElement, signal: AbortSignal): Promise<Blob | undefined> {
  signal.throwIfAborted();
  if (!picture.complete) {
    await new Promise((settled) => {
      picture.addEventListener("load", settled);
      picture.addEventListener("error", settled);
      signal.addEventListener("abort", settled);
      picture.loading = "eager"; // a hidden tab never gets to a lazy one
    });
  }
  if (!picture.naturalWidth) return undefined;
  const response = await fetch(picture.currentSrc, { cache: "force-cache", signal });
  const file = await response.blob();
  return response.ok && TYPES.includes(file.type) ? file : undefined;
}
