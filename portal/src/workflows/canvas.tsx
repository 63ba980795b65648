// The canvas has a script and a style sheet of its own, which only the pages that show it load.

import type { ComponentChildren } from "preact";
import { Loaded, useLoad } from "../ui/loading";

type Canvas = typeof import("../canvas/canvas");

let styles: Promise<unknown> | undefined;

export async function loadCanvas(): Promise<Canvas> {
  styles ??= new Promise((onload, onerror) => {
    const link = { rel: "stylesheet", href: "/assets/canvas.css", onload, onerror };
    document.head.append(Object.assign(document.createElement("link"), link));
  });
  const [canvas] = await Promise.all([import("../canvas/canvas"), styles]).catch(() => {
    styles = undefined;
    throw new Error("The canvas could not be loaded. Reload the page: your changes are kept.");
  });
  return canvas;
}

export function WithCanvas({ children }: { children: (canvas: Canvas) => ComponentChildren }) {
  const canvas = useLoad(loadCanvas);
  if (canvas.value) return <>{children(canvas.value)}</>;
  return (
    <div class="page">
      <Loaded of={canvas}>{children}</Loaded>
    </div>
  );
}
