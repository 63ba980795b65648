import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** Runs `dist/BUNDLE.js` in a webview that can load nothing else but its style sheet. */
export function loadPage(
  webview: vscode.Webview,
  extension: vscode.Uri,
  bundle: string,
  title: string,
  { hasForms = true, hasImages = false } = {},
): void {
  const assets = vscode.Uri.joinPath(extension, "dist");
  const asset = (kind: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, `${bundle}.${kind}`)).toString();
  const nonce = randomUUID();
  // Images from data: only, since an address could carry the user's code to another host.
  const policy =
    `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; ` +
    (hasImages ? "img-src data:; " : "") +
    "base-uri 'none'; form-action 'none'";
  webview.options = { enableScripts: true, enableForms: hasForms, localResourceRoots: [assets] };
  webview.html = `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title}</title>
        <link rel="stylesheet" href="${asset("css")}">
      </head>
      <body><script nonce="${nonce}" src="${asset("js")}"></script></body>
    </html>`;
}
