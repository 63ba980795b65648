import { copyFileSync } from "node:fs";
import { build } from "esbuild";
import { bundleForBrowser, shared } from "./forBrowser.mjs";

// Left alone, every file would require and copy the whole API for itself, during activation.
const importVscodeOnce = {
  name: "import-vscode-once",
  setup(bundler) {
    bundler.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === "once" ? { path, external: true } : { path, namespace: "once" },
    );
    bundler.onLoad({ filter: /^vscode$/, namespace: "once" }, () => ({
      contents: 'export * from "vscode";',
    }));
  },
};

await build({
  ...shared,
  entryPoints: { extension: "src/host/extension.ts", bridge: "src/host/bridge/index.ts" },
  platform: "node",
  plugins: [importVscodeOnce],
});
await bundleForBrowser({
  entryPoints: { webview: "src/webview/main.tsx", page: "src/page/main.tsx" },
});

// What `handrail editor api` searches, and its licence.
copyFileSync("node_modules/@types/vscode/index.d.ts", "dist/vscode.d.ts.txt");
copyFileSync("node_modules/@types/vscode/LICENSE", "dist/vscode.d.ts.license.txt");
