import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

export const shared = { bundle: true, minify: true, outdir: "dist", target: "es2023" };

/** Bundles pages, by default into `dist`. The portal and the connector are built this way too. */
export async function bundleForBrowser(options) {
  const settings = { ...shared, ...options, metafile: true };
  const { metafile } = await build(settings);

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
  writeFileSync(`${settings.outdir}/third-party-licenses.txt`, notices.join("\n\n"));
}
