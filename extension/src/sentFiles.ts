import type { FileItem } from "./protocol.generated";
import { count } from "./words";

export function aboutFile({ size, scan }: FileItem): string {
  return `${count(size, "byte")}, ${scan === "clean" ? "scanned" : "not scanned for viruses"}`;
}

/** The address comes from a server, and another scheme could run a command of the editor. */
export function downloadAddress({ url }: FileItem): string | undefined {
  return /^https?:\/\//.test(url) ? url : undefined;
}
