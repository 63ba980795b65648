import { cpSync } from "node:fs";
import { bundleForBrowser } from "../extension/forBrowser.mjs";

await bundleForBrowser({ entryPoints: { portal: "src/main.tsx" }, format: "esm" });
cpSync("public", "dist", { recursive: true });
