import { cpSync, rmSync } from "node:fs";
import { bundleForBrowser } from "../extension/forBrowser.mjs";

rmSync("dist", { recursive: true, force: true }); // the names of chunks change
await bundleForBrowser({
  // The canvas's script is split off where it is imported. Its styles would not be.
  entryPoints: { portal: "src/main.tsx", canvas: "src/canvas/styles/canvas.css" },
  splitting: true,
  format: "esm",
  nodePaths: ["../extension/node_modules"],
  // xyflow is written for React, and runs on Preact.
  alias: {
    react: "preact/compat",
    "react-dom": "preact/compat",
    "react-compiler-runtime": "preact/compat/compiler-runtime",
  },
});
cpSync("public", "dist", { recursive: true });
