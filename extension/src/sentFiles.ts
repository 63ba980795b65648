import type { FileItem } from "./protocol.generated";

export function aboutFile({ size, scan }: FileItem): string {
  const bytes = `${size.toLocaleString("en")} ${size === 1 ? "byte" : "bytes"}`;
  return `${bytes}, ${scan === "clean" ? "scanned" : "not scanned for viruses"}`;
}

/** The address comes from a server, and another scheme could run a command of the editor. */
export function downloadAddress({ url }: FileItem): string | undefined {
  return /^https?:\/\//.test(url) ? url : undefined;
}
