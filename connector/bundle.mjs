// Builds the connector into the folder named on the command line, or else into the VSIX's `dist`.
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { argv } from "node:process";
import { bundleForBrowser } from "../extension/forBrowser.mjs";

const outdir = argv[2] ?? "../extension/dist/connector";
const read = (file) => readFileSync(file, "utf8");

await bundleForBrowser({
  entryPoints: {
    worker: "src/worker/main.ts",
    content: "src/content/main.ts",
    clock: "src/clock.ts",
    options: "src/options/main.tsx",
  },
  minify: false, // whoever loads it into their browser can read it
  outdir,
});
cpSync("public", outdir, { recursive: true });

// A checkout's package.json has no version: the packaging gives it the Python package's.
const version =
  JSON.parse(read("../extension/package.json")).version ??
  read("../src/handrail/__init__.py").match(/__version__ = "(.+)"/)[1];
const manifest = { ...JSON.parse(read("public/manifest.json")), version };
writeFileSync(`${outdir}/manifest.json`, JSON.stringify(manifest, null, 2));

// The worker carries the stamp of its own build, and compares it with the folder's.
rmSync(`${outdir}/build.txt`, { force: true });
const hash = createHash("sha256");
for (const name of readdirSync(outdir).sort()) hash.update(readFileSync(`${outdir}/${name}`));
const stamp = hash.digest("hex");
writeFileSync(`${outdir}/worker.js`, read(`${outdir}/worker.js`).replace("BUILD_STAMP", stamp));
writeFileSync(`${outdir}/build.txt`, stamp);
