import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

export const shared = { bundle: true, minify: true, outdir: "dist", target: "es2023" };

/** Bundles pages into `dist` of the current folder. The portal is built this way too. */
export async function bundleForBrowser(options) {
  const { metafile } = await build({ ...shared, ...options, metafile: true });

  // The licences of bundled libraries must travel with them.
  const libraries = Object.keys(metafile.inputs).flatMap(
    (file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  const notices = [...new Set(libraries)].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => {
        const library = folder.replace(/^.*node_modules\//, "");
        return `${library}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`;
      }),
  );
  writeFileSync("dist/third-party-licenses.txt", notices.join("\n\n"));
}
